import { homedir, hostname } from 'node:os'
import { invalidInventory } from '#lib/errors.ts'
import { expandHome } from '../../files/disk.ts'
import { firstWord, localUser, settingsFor } from './ssh-config.ts'
import { OPENSSH_ONLY, optionWords, quoteOption, type SshOption } from './ssh-options.ts'
import type { Target } from './target.ts'

/** An SSH server, a host's or a bastion's, with ssh_config applied. */
export interface Endpoint {
  target: Target
  address: string
  port: number
  user: string
  /** Seconds. */
  timeout: number
  jump?: Endpoint
  proxyCommand?: { template: string; command: string }
  /** A setting that ssh2 cannot honour. */
  needsOpenSsh?: string
  word: (keyword: string) => string | undefined
  isOn: (keyword: string, fallback: boolean) => boolean
  seconds: (keyword: string) => number | undefined
  /** With `~`, `${VARIABLE}` and the `%` tokens expanded. */
  paths: (keyword: string, fallback?: string[]) => string[]
}

const LONGEST_CHAIN = 10
const OFF = /^(no|false|none)$/i

export function resolveEndpoint(target: Target, depth = 0): Endpoint {
  const settings = settingsFor(target.host, target.options)
  const word = (keyword: string) => firstWord(settings, keyword)
  const isOn = (keyword: string, fallback: boolean) => (settings.has(keyword) ? !OFF.test(word(keyword)!) : fallback)
  const seconds = (keyword: string) => (settings.has(keyword) ? secondsIn(word(keyword)!) : undefined)
  const address = (word('hostname') ?? '%h').replaceAll('%h', target.host)
  const port = Number(word('port') ?? 22)
  const user = word('user') ?? localUser()

  const tokens: Record<string, () => string> = {
    '%': () => '%',
    d: homedir,
    h: () => address,
    i: () => String(process.getuid?.()),
    k: () => word('hostkeyalias') ?? target.host,
    L: () => hostname().split('.')[0]!,
    l: hostname,
    n: () => target.host,
    p: () => String(port),
    r: () => user,
    u: localUser,
  }
  const expand = (text: string) => text.replace(/%(.)/g, (token, letter: string) => tokens[letter]?.() ?? token)
  function paths(keyword: string, fallback: string[] = []): string[] {
    const values = settings.get(keyword)?.slice(0, keyword === 'identityfile' ? undefined : 1)
    return (values?.flatMap(optionWords) ?? fallback)
      .filter((path) => path !== 'none')
      .map((path) => expand(expandHome(path)).replace(/\$\{(\w+)\}/g, (_, name: string) => process.env[name] ?? ''))
  }

  // Of the two ways through a proxy, the one that was set first wins.
  const proxy = [...settings.keys()].find((keyword) => keyword === 'proxyjump' || keyword === 'proxycommand')
  const via = proxy && isOn(proxy, false) ? proxy : undefined
  const template = via === 'proxycommand' ? settings.get(via)![0]! : undefined
  const jump =
    via === 'proxyjump' ? resolveEndpoint(bastionOf(target, expand(word(via)!), depth), depth + 1) : undefined
  const special = [...OPENSSH_ONLY, 'Match'].find((keyword) => isOn(keyword.toLowerCase(), false))
  return {
    target,
    address,
    port,
    user,
    timeout: seconds('connecttimeout') || target.timeout,
    jump,
    proxyCommand: template === undefined ? undefined : { template, command: expand(template) },
    needsOpenSsh: special ?? jump?.needsOpenSsh,
    word,
    isOn,
    seconds,
    paths,
  }
}

export function describeEndpoint({ address, port }: Endpoint): string {
  return `${address} port ${port}`
}

/** The last hop of a chain. As with `ssh -J`, it has its own settings and gets none of the host's passwords. */
function bastionOf(target: Target, chain: string, depth: number): Target {
  const hops = chain.split(',')
  const hop = hops.pop()!
  const [, user, bracketed, plain, port] =
    /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[([\w:.%]+)\]|(\w[\w.-]*))(?::(\d{1,5}))?$/.exec(hop) ?? []
  const host = bracketed ?? plain
  if (!host || Number(port) > 65535 || depth === LONGEST_CHAIN) {
    const fault = depth === LONGEST_CHAIN ? 'goes in a circle' : 'is not [user@]host[:port]'
    throw invalidInventory(`ProxyJump ${hop} ${fault}.`, 'Correct it, and give the bastion itself `ProxyJump none`.')
  }
  const options = target.options.filter(([keyword]) => keyword === 'configfile')
  const own = { user: user && quoteOption(user), port, proxyjump: hops.join(',') }
  options.push(...Object.entries(own).filter((option): option is SshOption => Boolean(option[1])))
  const { connection, sudo, shell, timeout, pinScope } = target
  const key = JSON.stringify([host, options, pinScope])
  const name = `bastion ${hop}`
  return { name, key, connection, host, options, sudo, shell, timeout, pinScope, previousAddresses: [], moved: false }
}

function secondsIn(time: string): number {
  const units: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 }
  const parts = [...time.toLowerCase().matchAll(/([\d.]+)([smh]?)/g)]
  return parts.reduce((sum, [, count, unit]) => sum + Number(count) * units[unit!]!, 0)
}
