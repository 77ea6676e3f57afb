import { Visitor, type Argument } from 'oxc-parser';
import type { ParsedFile } from '../syntax.ts';

export interface Import {
  /** Absent when it is computed at run time. */
  readonly specifier: string | undefined;
  readonly line: number;
}

/** Every way in which a file names another module, types included. */
export function importsOf({ program, lineAt }: ParsedFile): Import[] {
  const imports: Import[] = [];
  const add = (node: Argument | null | undefined): void => {
    if (node) imports.push({ specifier: constantOf(node), line: lineAt(node.start) });
  };
  new Visitor({
    ImportDeclaration: ({ source }) => add(source),
    ImportExpression: ({ source }) => add(source),
    ExportAllDeclaration: ({ source }) => add(source),
    ExportNamedDeclaration: ({ source }) => add(source),
    TSImportType: ({ source }) => add(source),
    TSExternalModuleReference: ({ expression }) => add(expression),
    CallExpression: ({ callee, arguments: [first] }) => {
      if (callee.type === 'Identifier' && callee.name === 'require') add(first);
    },
  }).visit(program);
  return imports;
}

function constantOf(node: Argument): string | undefined {
  if (node.type === 'Literal' && typeof node.value === 'string') return node.value;
  if (node.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0]?.value.raw;
  return undefined;
}
