import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ChangedFile, Changes, Patch } from '../../server/local/answers.ts';
import { useApi } from '../api.ts';
import { counted, visible } from '../format.ts';
import { Empty, Notice, Panel, Pending } from '../parts/page.tsx';
import { withQuery } from '../router.ts';

/** What is open at first. Any other file loads when it is asked for. */
const OPEN = { files: 20, lines: 2000, linesInOne: 800 };
const LONGEST_LINE = 2000;
/** Characters that could make code read otherwise than it runs. */
const UNSEEN = /((?![\t\r])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|\r(?!$))/u;
const SAID_ELSEWHERE = /^(diff --git|index|---|\+\+\+|similarity index|rename (from|to)) /;

export function Diff({ pull, head, changes }: { pull: number; head: string; changes: Changes }): VNode {
  const { from, commits, commitCount, files, fileCount } = changes;
  const left = { ...OPEN };
  const fits = ({ added = 0, removed = 0 }: ChangedFile): boolean => {
    if (left.files === 0 || added + removed > Math.min(left.lines, OPEN.linesInOne)) return false;
    left.files--;
    left.lines -= added + removed;
    return true;
  };
  return (
    <>
      <Panel
        title={`${counted(commitCount, 'commit')}, ${counted(fileCount, 'file')}`}
        note={<Counts added={changes.added} removed={changes.removed} />}
      >
        <ul class="local-commits">
          {commitCount > commits.length && <li class="muted">{commitCount - commits.length} earlier ones, and:</li>}
          {commits.map(({ sha, subject }) => (
            <li key={sha}>
              <code>{sha.slice(0, 7)}</code> {visible(subject)}
            </li>
          ))}
        </ul>
      </Panel>
      {fileCount === 0 && <Empty title="No file is changed" />}
      {files.map((file, place) => (
        <File
          key={place}
          file={file}
          opens={fits(file)}
          source={withQuery(`/local/pulls/${pull}/patch`, {
            from,
            head,
            file: place,
          })}
        />
      ))}
      {fileCount > files.length && (
        <Notice tone="warn">
          {counted(fileCount - files.length, 'more file')} did not fit on this page. Read them in your clone.
        </Notice>
      )}
    </>
  );
}

function File({ file, opens, source }: { file: ChangedFile; opens: boolean; source: string }): VNode {
  const [wanted, setWanted] = useState(opens);
  return (
    <details class="local-file" open={opens} onToggle={() => setWanted(true)}>
      <summary>
        <span>{visibly(file.renamedFrom ? `${file.renamedFrom} → ${file.path}` : file.path)}</span>
        <Counts {...file} />
      </summary>
      {wanted && <Lines source={source} />}
    </details>
  );
}

function Lines({ source }: { source: string }): VNode {
  const patch = useApi<Patch>(source);
  const rows = useMemo(() => rowsOf(patch.data?.lines ?? []), [patch.data]);
  return (
    <Pending of={patch}>
      {({ cut }) => (
        <div>
          {rows.length > 0 || cut ? rows : <p class="local-note local-same-text">No line is changed.</p>}
          {cut && <Notice tone="warn">The rest of this file is too large to show. Read it in your clone.</Notice>}
        </div>
      )}
    </Pending>
  );
}

function rowsOf(lines: readonly string[]): VNode[] {
  let at: { old: number; now: number } | undefined;
  return lines.flatMap((line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) at = { old: Number(hunk[1]), now: Number(hunk[2]) };
    // A change of type, as from a file to a link, comes as two diffs.
    if (line.startsWith('diff ')) at = undefined;
    if (!at && SAID_ELSEWHERE.test(line)) return [];
    const kind = at && !hunk ? { '+': 'added', '-': 'removed', ' ': 'same' }[line.charAt(0)] : undefined;
    const more = line.length - LONGEST_LINE;
    return (
      <div class={`local-line local-${kind ?? 'note'}`}>
        <span>{at && (kind === 'removed' || kind === 'same') && at.old++}</span>
        <span>{at && (kind === 'added' || kind === 'same') && at.now++}</span>
        <pre>
          {visibly(line.slice(0, LONGEST_LINE))}
          {more > 0 && <mark>{more} more characters</mark>}
        </pre>
      </div>
    );
  });
}

function visibly(text: string): ComponentChildren[] {
  const name = (character: string): string =>
    (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return text.split(UNSEEN).map((piece, index) => (index % 2 === 0 ? piece : <mark>U+{name(piece)}</mark>));
}

function Counts({ added, removed }: Pick<ChangedFile, 'added' | 'removed'>): VNode {
  if (added === undefined) return <span class="local-counts muted">binary</span>;
  return (
    <span class="local-counts">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </span>
  );
}
