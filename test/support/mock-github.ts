const CHECKS = [
  { name: "lint", status: "COMPLETED", conclusion: "SUCCESS", detailsUrl: "https://ci.example.test/lint" },
  { name: "unit", status: "COMPLETED", conclusion: "FAILURE", detailsUrl: "https://ci.example.test/unit" },
];

/** As much of GitHub's GraphQL API as `gh pr list` and `gh pr checks` use, for the repository acme/shop. */
export class MockGitHub {
  /** The title of the open pull request of each branch. */
  readonly pulls = new Map<string, string>();
  /** The branch of each lookup. */
  readonly lookups: string[] = [];
  /** Answers in its place. */
  failure: (() => Response | Promise<Response>) | undefined;

  constructor(readonly token: string) {}

  readonly fetch = async (request: Request): Promise<Response> => {
    if (request.headers.get("authorization") !== `token ${this.token}`)
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    if (this.failure) return this.failure();
    if (new URL(request.url).pathname === "/user") return Response.json({ login: "dana" });
    const { query, variables } = await request.json();
    const url = "https://github.com/acme/shop/pull/12";
    const pull = (title) => ({ id: "PR_12", number: 12, title, url, isDraft: false, headRefName: "fix" });
    if (query.includes("__type(")) return Response.json({ data: {} });
    if (query.includes("pullRequests(")) {
      this.lookups.push(variables.headBranch);
      const nodes = this.pulls.has(variables.headBranch) ? [pull(this.pulls.get(variables.headBranch))] : [];
      return Response.json({ data: { repository: { pullRequests: { totalCount: nodes.length, nodes } } } });
    }
    const contexts = { nodes: CHECKS.map((check) => ({ __typename: "CheckRun", ...check })) };
    const checked = { ...pull(""), statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts } } }] } };
    return Response.json({
      data: query.includes("node(id") ? { node: checked } : { repository: { pullRequest: checked } },
    });
  };
}
