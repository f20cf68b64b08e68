import { invalidInventory } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { didYouMean } from '#lib/suggest.ts'

/** A lower-case keyword of ssh_config, and the rest of its line. `configfile` stands for `-F`. */
export type SshOption = [keyword: string, value: string]

const words = (text: string) => text.trim().split(/\s+/)

const HONOURED = words(`
  AddressFamily BatchMode BindAddress ChallengeResponseAuthentication Ciphers Compression ConnectionAttempts
  ConnectTimeout ForwardAgent GlobalKnownHostsFile HashKnownHosts HostKeyAlgorithms HostKeyAlias HostName
  IdentitiesOnly IdentityAgent IdentityFile KbdInteractiveAuthentication KexAlgorithms MACs PasswordAuthentication Port
  PreferredAuthentications ProxyCommand ProxyJump PubkeyAuthentication ServerAliveCountMax ServerAliveInterval
  StrictHostKeyChecking User UserKnownHostsFile`)

/** These tune what nodemend does not use, or does in its own way: multiplexing, logging, terminals, the locale. */
const WITHOUT_EFFECT = words(`
  AddKeysToAgent CheckHostIP ClearAllForwardings ControlMaster ControlPath ControlPersist EscapeChar ForwardX11
  ForwardX11Trusted GSSAPIAuthentication GSSAPIDelegateCredentials IgnoreUnknown IPQoS LogLevel NumberOfPasswordPrompts
  Protocol PubkeyAcceptedAlgorithms PubkeyAcceptedKeyTypes RequestTTY SendEnv TCPKeepAlive UpdateHostKeys UseKeychain
  VisualHostKey`)

/** A host with one of these switched on is reached through OpenSSH. */
export const OPENSSH_ONLY = words(`
  BindInterface CanonicalizeHostname CertificateFile HostbasedAuthentication KnownHostsCommand PKCS11Provider
  ProxyUseFdpass RevokedHostKeys SecurityKeyProvider SetEnv VerifyHostKeyDNS`)

const KNOWN = [...HONOURED, ...WITHOUT_EFFECT, ...OPENSSH_ONLY]
const KEYWORDS = new Set(KNOWN.map((keyword) => keyword.toLowerCase()))

const YES_OR_NO = /^(yes|no|true|false)$/i
const VALUES: Record<string, RegExp> = {
  addressfamily: /^(any|inet|inet6)$/i,
  batchmode: YES_OR_NO,
  compression: YES_OR_NO,
  connectionattempts: /^\d+$/,
  connecttimeout: /^(none|(\d+[smh]?)+)$/i,
  hashknownhosts: YES_OR_NO,
  identitiesonly: YES_OR_NO,
  kbdinteractiveauthentication: YES_OR_NO,
  passwordauthentication: YES_OR_NO,
  port: /^([1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])$/,
  serveralivecountmax: /^\d+$/,
  serveraliveinterval: /^(none|(\d+[smh]?)+)$/i,
  stricthostkeychecking: /^(yes|no|true|false|off|ask|accept-new)$/i,
}

const FLAGS_WITH_VALUE: Record<string, string> = {
  b: 'bindaddress',
  c: 'ciphers',
  F: 'configfile',
  i: 'identityfile',
  I: 'pkcs11provider',
  J: 'proxyjump',
  l: 'user',
  m: 'macs',
  p: 'port',
}

const SWITCHES: Record<string, SshOption[]> = {
  4: [['addressfamily', 'inet']],
  6: [['addressfamily', 'inet6']],
  A: [['forwardagent', 'yes']],
  a: [['forwardagent', 'no']],
  C: [['compression', 'yes']],
  K: [
    ['gssapiauthentication', 'yes'],
    ['gssapidelegatecredentials', 'yes'],
  ],
  q: [],
  T: [],
  v: [],
  x: [],
}

/**
 * Reads ssh's command line. `anyOption` lets through keywords that only OpenSSH itself can check. `attempt` is given
 * the reading of each argument, so that it can go on after a fault.
 */
export function parseSshArguments(
  line: string,
  anyOption: boolean,
  attempt: (read: () => SshOption[]) => SshOption[] | undefined = (read) => read(),
): SshOption[] {
  const options: SshOption[] = []
  const rest = splitWords(line)
  while (rest.length > 0) options.push(...(attempt(() => takeArgument(rest, anyOption)) ?? []))
  return options
}

function takeArgument(rest: string[], anyOption: boolean): SshOption[] {
  const word = rest.shift()!
  const [, flag = '', attached] = /^-(\w)(.*)$/s.exec(word) ?? []
  if (SWITCHES[flag]) {
    if (attached) rest.unshift(`-${attached}`)
    return SWITCHES[flag]
  }
  const keyword = FLAGS_WITH_VALUE[flag]
  if (!keyword && flag !== 'o') {
    throw invalidInventory(
      `the ssh argument \`${word}\` cannot be honoured.`,
      'Remove it, or write it as `-o Keyword=value`.',
    )
  }
  const value = attached || rest.shift()
  if (!value) throw invalidInventory(`\`-${flag}\` needs a value.`, 'Add the value, or remove the flag.')
  const option = keyword ? checked([keyword, flag === 'J' ? value : quoteOption(value)]) : parseOption(value)
  if (!keyword && !anyOption && !KEYWORDS.has(option[0])) {
    const hint = `${didYouMean(option[0], KNOWN)} \`--transport openssh\` hands any option to OpenSSH.`
    throw invalidInventory(`the ssh option \`${value.split(/[\s=]/)[0]}\` cannot be honoured.`, hint)
  }
  return [option]
}

/** `Keyword value` or `Keyword=value`, as in ssh_config and after `-o`. */
export function parseOption(line: string): SshOption {
  const [, keyword, value] = /^(\w+)(?:\s*=\s*|\s+)(\S.*)$/.exec(line.trim()) ?? []
  if (keyword && value) return checked([keyword.toLowerCase(), value])
  throw invalidInventory(`the ssh option \`${line.trim()}\` has no value.`, 'Write it as Keyword=value.')
}

function checked([keyword, value]: SshOption): SshOption {
  if (!Object.hasOwn(VALUES, keyword) || VALUES[keyword]!.test(optionWords(value)[0] ?? '')) return [keyword, value]
  throw invalidInventory(`\`${value}\` is not a value of the ssh option ${keyword}.`, 'See `man ssh_config`.')
}

export function quoteOption(value: string): string {
  return /[\s"'\\#]/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value
}

/** The words of an option's value, up to a comment. A backslash before a letter stays, as in DOMAIN\user. */
export function optionWords(value: string): string[] {
  const found = value.match(/#.*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/g) ?? []
  const unquote = (word: string) => word.replace(/^(["'])(.*)\1$/, '$2').replace(/\\(["'\\ ])/g, '$1')
  return found.filter((word) => !word.startsWith('#')).map(unquote)
}

/** Splits as a POSIX shell does, without expanding anything. */
export function splitWords(line: string): string[] {
  const piece = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|[^\s'"\\]/gs
  const word = new RegExp(`(?:${piece.source})+`, 'gs')
  if (line.replace(word, '').trim()) throw invalidInventory('a quote is not closed.', 'Close the quote.')
  return (line.match(word) ?? []).map((text) =>
    text.replace(
      piece,
      (plain, single?: string, double?: string, escaped?: string) =>
        single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain,
    ),
  )
}

/** OpenSSH's pattern lists: `*` and `?`, and a match of a `!` pattern rules the name out. */
export function matchesPatterns(name: string, patterns: string[]): boolean {
  const matches = (pattern: string) => (/[*?]/.test(pattern) ? compilePattern(pattern).test(name) : pattern === name)
  if (patterns.some((pattern) => pattern.startsWith('!') && matches(pattern.slice(1)))) return false
  return patterns.some(matches)
}

/** OpenSSH has no character sets, so the brackets of `[host]:port` stand for themselves. */
const compilePattern = (pattern: string) => compileGlob(pattern.replaceAll('[', '[[]'))
