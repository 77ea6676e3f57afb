import { paragraphs } from './quoting.ts';

const POSTED = 'Your final message is posted on the issue as it is, so keep it under 30,000 characters.';

export function questionPrompt(isFollowUp: boolean): string {
  return paragraphs(
    isFollowUp
      ? 'Answer the new comments.'
      : 'This issue asks a question. Find the answer in the repository, and point to the files and lines that show it. ' +
          'Say what you could not establish. If you cannot tell what is being asked, ask back.',
    `Only read: change no file, and neither commit nor push, even if you are asked to. ${POSTED}`,
  );
}

export function discussionPrompt(planPath: string, isFollowUp: boolean): string {
  return paragraphs(
    isFollowUp
      ? 'Carry the design discussion on. Take in what the new comments settle, drop the branches of the design that they rule out, and see which questions that opens.'
      : 'This issue wants a design talked through before anything is built. Find out for yourself whatever the repository can tell you. ' +
          'Treat the design as a tree of decisions, where one answer opens or closes others.',
    'Spend the attention of the people here on architecture, on options that they may not have thought of, and on what is worth researching. Leave out what a developer can decide alone.',
    'End with a numbered list of the questions that can be answered now, each with the answer that you recommend, so that people can agree or overrule by number. ' +
      'When none is left, sum the design up, and ask whether they understand it the same way.',
    'Change no file until a person has confirmed that on the thread, and never implement anything. ' +
      `Once they have, write \`${planPath}\`, with the decisions, the evidence for them, the alternatives and why they lost, the risks, and the steps to build it. ` +
      'Commit that one file, or amend your commit of it if there is one. Do not push, and open no pull request.',
    POSTED,
  );
}
