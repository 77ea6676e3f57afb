import type { AgentRun, Command, FactsOf, Issue, Plan, PluginFactory } from 'orchestrator/plugin';

const LONGEST_FINDINGS = 12_000;

function securityPrompt(base: string, head: string): string {
  return `Review \`git diff ${base}...${head}\` for security, and for nothing else: injection, missing authorisation, \
secrets in code or logs, unsafe handling of paths, requests and untrusted data, weak cryptography, and risky \
dependencies. Report only what this change brings in, and what you can point to by file and line. Number your \
findings, and repeat no secret that you find. Change no file and make no commit.

End with one of these lines, outside any code block:

VERDICT: APPROVED if you found nothing.
VERDICT: CHANGES_REQUESTED if the developer can fix all that you found.
VERDICT: NEEDS_A_PERSON if somebody must decide or act, as for a leaked key or a risk that the issue asks for.`;
}

export default (({ defineStage, delivery, fact, job, pass, plan, prompts, setting }) => {
  const ROUNDS = setting.count('SECURITY_REVIEW_ROUNDS', 2, 'Rounds of security fixes before a person is called.');

  const state = {
    /** The id of the approval that was let through. A new head gets a new approval, so nobody has to clear this. */
    security_cleared: fact.text,
    security_rounds: fact.count,
  };
  type Own = FactsOf<typeof state>;

  function isCleared({ state: facts }: Issue<Own>): boolean {
    return facts.approval !== undefined && facts.security_cleared === facts.approval.id;
  }

  async function judged(issue: Issue<Own>, run: AgentRun): Promise<Plan> {
    if (run.outcome !== 'answered') return plan().park('security_review_failed', delivery.whyNoAnswer(run));
    const { head = '' } = run.before;
    const approval = await delivery.standingApproval(issue);
    // The verdict is about something that has changed since. The issue goes back to review, and then comes here again.
    if (!approval?.heads.includes(head)) return plan();

    const { verdict, findings } = prompts.readReviewerReply(run.message);
    const about = plan().about(head);
    if (verdict === 'approved') {
      return about
        .commentOnPull(`:shield: The security review found nothing in ${delivery.short(head)}.`)
        .set<Own>({ security_cleared: approval.id, security_rounds: null });
    }

    const shown = prompts.cut(findings, LONGEST_FINDINGS) || 'It named no findings.';
    const round = { number: (issue.state.security_rounds ?? 0) + 1, of: issue.setting(ROUNDS) };
    if (verdict === 'changes_requested' && round.number <= round.of) {
      const request = { by: 'the security review', findings: prompts.defuse(shown), round };
      return delivery.requestChanges(issue, request, about.set<Own>({ security_rounds: round.number }));
    }
    // Whatever is not a clear verdict ends here too. After a person's reply the developer has all its rounds again.
    return about.set<Own>({ security_rounds: null }).park('security_findings', prompts.quote(shown));
  }

  const acceptRisk: Command = {
    word: 'accept-risk',
    example: 'only staff can reach this page',
    park: 'security_findings',
    run({ state: { approval } }, reason) {
      if (!reason.trim()) return 'it takes a reason, which goes on the pull request.';
      return plan()
        .commentOnPull(`:warning: The security findings are accepted as a risk:\n\n${prompts.quote(reason)}`)
        .set<Own>({ security_cleared: approval?.id ?? null });
    },
  };

  const stage = defineStage({
    name: 'security_review',
    color: 'b60205',
    description: 'A reviewer is looking for security flaws',
    insert: { after: 'validating', before: 'documenting' },
    transitions: ['fixing', 'validating'],
    state,
    parks: {
      security_findings: { summary: 'The security review needs a person.', endsOn: 'reply', replyTo: 'reviewer' },
      security_review_failed: {
        summary: 'The security review ended without an answer.',
        endsOn: ['reply', 'continue'],
        replyTo: 'reviewer',
        retries: 2,
      },
    },

    async decide(issue) {
      const { base, head } = await issue.git.remote();
      // Only approved work is reviewed here, and a person may have moved the issue in by hand.
      if (!head || !issue.state.approval || (await issue.git.hasUnpublished())) return plan().goTo('validating');
      if (isCleared(issue)) return plan().advance();
      return job.agent('judged', { role: 'reviewer', prompt: securityPrompt(base, head) });
    },

    results: { judged },
  });

  return {
    name: 'security-review',
    stages: [stage],
    commands: [acceptRisk],
    settings: [ROUNDS],
    // A relabel can skip the stage. Whoever is called to merge should know.
    checks: [
      {
        on: 'ready-ping',
        decide: (issue) =>
          pass({ notes: isCleared(issue as Issue<Own>) ? [] : [':warning: This has had no security review.'] }),
      },
    ],
  };
}) satisfies PluginFactory;
