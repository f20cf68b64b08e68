// Asks the program in an image what it makes of a command line. It runs with no network and none of the host's files.
import { randomUUID } from 'node:crypto'
import type { CommandOutcome } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import { criSocket, runtimeService } from './kubelet.ts'
import { listed } from './local-etcd.ts'

export type Flags = Record<string, string[]>

const ASK_SECONDS = 60
const PLUGIN_FLAGS = ['enable-admission-plugins', 'disable-admission-plugins']
/** Each captures the name of a flag, or that of a feature gate. */
const OBJECTIONS: [kind: 'flag' | 'gate', RegExp][] = [
  ['gate', /unrecognized feature gate: (\w+)/],
  ['gate', /cannot set feature gate (\w+) to \w+, feature is locked to \w+/],
  ['flag', /(?:unknown flag: |flag provided but not defined: )--?([\w.-]+)/],
  ['flag', /invalid (?:argument|(?:boolean )?value) ".*?" for (?:"(?:-\w, )?--|(?:flag )?-)([\w-]+).*/],
]

/** The program's own words on each flag, feature gate and admission plugin that it rejects, or why it cannot be asked. */
export async function askImage(
  host: Host,
  image: string,
  program: string,
  given: Flags,
): Promise<{ objections: string[]; unasked?: string }> {
  const flags = { ...given }
  const objections: string[] = []
  // It names only the first, so that one is taken out and it is asked again.
  for (;;) {
    const words = Object.entries(flags).flatMap(([name, values]) => values.map((value) => `--${name}=${value}`))
    // kubelet would fill in each $(NAME).
    const { rc, stdout, stderr } = await runIn(host, image, [program, ...words.filter(isLiteral), '--version'])
    if (rc === 0) break
    const output = `${stderr}\n${stdout}`.replaceAll('\\"', '"')
    const [kind, pattern] = OBJECTIONS.find(([, each]) => each.test(output)) ?? []
    const [said, name] = pattern?.exec(output) ?? []
    if (!said || objections.includes(said)) return { objections, unasked: output.trim().split('\n')[0]!.slice(0, 300) }
    objections.push(said)
    if (kind === 'flag') delete flags[name!]
    else flags['feature-gates'] = flags['feature-gates']!.flatMap(listed).filter((gate) => !gate.startsWith(`${name}=`))
  }
  const plugins = PLUGIN_FLAGS.flatMap((flag) => flags[flag] ?? []).flatMap(listed)
  const help = plugins.length > 0 ? (await runIn(host, image, [program, '--help'])).stdout : ''
  const known = /^ +--enable-admission-plugins .*/m.exec(help)?.[0].split(/\W+/)
  const unknown = plugins.filter((plugin) => known?.includes(plugin) === false && isLiteral(plugin))
  return { objections: [...objections, ...unknown.map((plugin) => `unknown admission plugin: ${plugin}`)] }
}

function isLiteral(word: string): boolean {
  return !word.includes('$(')
}

/** Not through the CRI, since kubelet ends every pod there that it does not know. */
function runIn(host: Host, image: string, argv: string[]): Promise<CommandOutcome> {
  const socket = criSocket(host)
  const runtime = runtimeService(socket, host.files)
  const command =
    runtime === 'containerd'
      ? ['ctr', '--address', socket, '--namespace', 'k8s.io', 'run', '--rm', inFull(image), `nodemend-${randomUUID()}`]
      : [runtime === 'crio' ? 'podman' : 'docker', 'run', '--rm', '--network=none', image]
  return host.query([...command, ...argv], { timeout: ASK_SECONDS })
}

/** ctr knows an image only by the name that includes its registry. */
function inFull(image: string): string {
  return /^(?:[^/]*[.:][^/]*|localhost)\//.test(image) ? image : `docker.io/${image}`
}
