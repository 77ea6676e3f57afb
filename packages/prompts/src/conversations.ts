import { COMMIT_RULES } from './developer.ts';
import { paragraphs } from './quoting.ts';

const POSTED = 'Your final message is posted on the issue as it is, so keep it under 30,000 characters.';

// Each round gets the whole task, since any round may reach a session that is new.

export const QUESTION_PROMPT = paragraphs(
  'This issue asks a question. Answer it, or the new comments if it has been answered. Find the answer in the repository, ' +
    'and point to the files and lines that show it. Say what you could not establish. If you cannot tell what is being asked, ask back.',
  `Only read: change no file, and neither commit nor push, even if you are asked to. ${POSTED}`,
);

export function discussionPrompt(planPath: string): string {
  return paragraphs(
    'This issue wants a design talked through before anything is built. Find out for yourself whatever the repository can tell you. ' +
      'Treat the design as a tree of decisions: take in what the comments have settled, drop the branches that they rule out, and see which questions that opens.',
    'Spend the attention of the people here on architecture, on options that they may not have thought of, and on what is worth researching. Leave out what a developer can decide alone.',
    'End with a numbered list of the questions that can be answered now, each with the answer that you recommend, so that people can agree or overrule by number. ' +
      'When none is left, sum the design up, and ask whether they understand it the same way.',
    'Change no file until a person has confirmed that on the thread, and never implement anything. ' +
      `Once they have, write \`${planPath}\`, with the decisions, the evidence for them, the alternatives and why they lost, the risks, and the steps to build it. ` +
      'Commit that one file. Only a commit of this round is published, so if an earlier one still holds, amend it, even with no change. Its subject becomes the title of a pull request.',
    POSTED,
    COMMIT_RULES,
  );
}
