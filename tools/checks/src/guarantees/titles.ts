import { Visitor, type Argument, type CallExpression, type Expression, type Program } from 'oxc-parser';

const DECLARERS = new Set(['test', 'it', 'describe']);
/** These take a table or a condition, and return the function that takes the title. */
const FACTORIES = new Set(['each', 'for', 'skipIf', 'runIf']);
/** A test marked with one of these shows nothing about what its title says. */
const DISABLERS = new Set(['skip', 'todo', 'fails']);
/** Stands for a computed part of a title. It is a word character, so that no id is read out of `ZZZ-1${digit}`. */
const UNKNOWN = '_';

interface Declaration {
  readonly node: CallExpression;
  readonly enabled: boolean;
}

/** The titles of the tests and suites that a file runs. */
export function titlesIn(program: Program): string[] {
  const declarations: Declaration[] = [];
  new Visitor({
    CallExpression: (node) => {
      const [first = '', ...modifiers] = chainOf(node.callee);
      const awaitsTitle = node.callee.type === 'MemberExpression' && FACTORIES.has(modifiers.at(-1) ?? '');
      if (!DECLARERS.has(first) || awaitsTitle) return;
      const disabled = [...modifiers, ...optionsSetBy(node)].some((word) => DISABLERS.has(word));
      // vitest treats a title with no body as a todo.
      declarations.push({ node, enabled: !disabled && node.arguments.length > 1 });
    },
  }).visit(program);

  const runs = (declaration: Declaration): boolean => {
    if (declarations.some((outer) => !outer.enabled && contains(outer, declaration))) return false;
    const inside = declarations.filter((inner) => inner !== declaration && contains(declaration, inner));
    return inside.length === 0 || inside.some(runs);
  };
  return declarations.filter(runs).map(({ node }) => textOf(node.arguments[0]));
}

function contains(outer: Declaration, inner: Declaration): boolean {
  return outer.node.start <= inner.node.start && inner.node.end <= outer.node.end;
}

/** `test.concurrent.each(rows)` gives test, concurrent, each. */
function chainOf(node: Expression): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'CallExpression') return chainOf(node.callee);
  if (node.type === 'TaggedTemplateExpression') return chainOf(node.tag);
  if (node.type === 'MemberExpression' && !node.computed) return [...chainOf(node.object), node.property.name];
  return [UNKNOWN];
}

/** The options that are literally `true`, as in `test(title, { skip: true }, body)`. */
function optionsSetBy({ arguments: [, options] }: CallExpression): string[] {
  if (options?.type !== 'ObjectExpression') return [];
  return options.properties.flatMap((property) => {
    if (property.type !== 'Property' || property.key.type !== 'Identifier') return [];
    return property.value.type === 'Literal' && property.value.value === true ? [property.key.name] : [];
  });
}

function textOf(node: Argument | undefined): string {
  if (node?.type === 'Literal') return String(node.value);
  if (node?.type === 'TemplateLiteral') return node.quasis.map(({ value }) => value.cooked).join(UNKNOWN);
  if (node?.type === 'BinaryExpression' && node.operator === '+') return textOf(node.left) + textOf(node.right);
  return UNKNOWN;
}
