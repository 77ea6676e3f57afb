export type Environment = Readonly<Record<string, string | undefined>>;

const SECRET_NAME = /(^|_)(TOKEN|KEY|SECRET|PASSWORD|PAT|CREDENTIALS?)$/i;
const SHORTEST_SECRET = 8;

/** What any build or test needs in order to find its tools and the network. */
const BASICS = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_\w+|XDG_(CONFIG|CACHE|DATA|STATE)_HOME)$/,
  /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/i,
  /^((CARGO|RUSTUP|JAVA|PNPM|VOLTA|GEM|GRADLE_USER|ANDROID)_HOME|(PYENV|RBENV|DOTNET)_ROOT|NVM_DIR|GO(PATH|ROOT))$/,
];

/** The part of the daemon's environment that a child gets: the basics, and the names that `also` accepts. */
export function childEnvironment(parent: Environment, also: (name: string) => boolean): Environment {
  const passes = (name: string): boolean => BASICS.some((pattern) => pattern.test(name)) || also(name);
  return Object.fromEntries(Object.entries(parent).filter(([name]) => passes(name)));
}

/** The values to redact: those of variables named like secrets, and of those that `also` accepts. */
export function secretsIn(environment: Environment, also: (name: string) => boolean): string[] {
  return Object.entries(environment).flatMap(([name, value = '']) =>
    (SECRET_NAME.test(name) || also(name)) && value.length >= SHORTEST_SECRET ? [value] : [],
  );
}
