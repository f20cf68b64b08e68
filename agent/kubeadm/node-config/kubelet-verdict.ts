// What the installed kubelet says of its flags and its configuration, without starting.
import { basename } from 'node:path'
import { loadAll, YAML11_SCHEMA } from 'js-yaml'
import { isDict, orUndefined, type Dict } from '#lib/data.ts'
import type { Files, Host } from '../../api/host.ts'
import { kubeletCommand } from '../kubelet-command.ts'
import { merged, readKubelet } from '../kubelet.ts'
import { ASK_SECONDS } from './examine.ts'

/** `stage` is the one at which it gives up. It reads its flags, then its file, and then validates the two together. */
export type Verdict = { stage: 'none' } | { stage: 'flags' | 'gates' | 'file' | 'settings'; error: string }

/**
 * kubelet has no dry run. With a negative number of pods it gives up at validation, before it opens or writes anything,
 * and lists every other objection too. The flag before that would stop it one step later, and is what gets taken for a
 * value if the command line ends in a flag that lacks one.
 */
const STOPPERS = ['--tls-min-version=none', '--max-pods=-1']
const OWN_OBJECTION =
  /(?:, )?invalid configuration: (?:maxPods \(--max-pods\)|MaxPods \(--max-pods\)) -?1? ?must not be a negative number/
const STUB = 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n'
const STAGES = [
  [
    'flags',
    /(?:unknown (?:shorthand )?flag|bad flag syntax|invalid argument ".*" for "-|[Uu]nknown command|unknown 'kubernetes\.io').*/,
  ],
  ['gates', /(?:unrecognized feature gate|cannot set feature gate).*/],
  ['file', /(?<=failed to load Kubelet config file \S+ error ).*/],
  [
    'settings',
    /(?<=[Ff]ailed to (?:validate kubelet (?:configuration|flags)|initialize logging)(?:, error: |: |" err=")).*/,
  ],
] as const

/** It gives undefined where kubelet cannot be asked, and asks once for each state of the files. */
export function openVerdicts(host: Host): (files: Files) => Promise<Verdict | undefined> {
  const given = new Map<string, Promise<Verdict | undefined>>()
  return (files) => {
    const [argv, stdin] = [commandFor(files), configFor(files)]
    const key = JSON.stringify([argv, stdin])
    if (!given.has(key))
      given.set(
        key,
        ask(host, argv, stdin).then((output) => verdictIn(output ?? '')),
      )
    return given.get(key)!
  }
}

/** What a kubelet, by default the installed one, has against these files. It only warns of a setting that it does not know. */
export async function objectionsOf(host: Host, files: Files, program?: string) {
  const [installed, ...words] = commandFor(files)
  const output = (await ask(host, [program ?? installed!, ...words], configFor(files))) ?? ''
  const unknown = [...output.matchAll(/unknown field \\*"([\w.[\]]+)/g)].map(([, name]) => name!)
  return { verdict: verdictIn(output), unknown }
}

async function ask(host: Host, argv: string[], stdin: string): Promise<string | undefined> {
  if (!host.live || !isKubeletItself(host.files, argv[0]!)) return undefined
  // /dev/stdin can be opened only if it is a pipe.
  const { stderr } = await host.query(['sh', '-c', 'cat | "$@"', 'sh', ...argv], { stdin, timeout: ASK_SECONDS })
  return stderr
}

export function verdictIn(output: string): Verdict | undefined {
  const text = output.replace(/^Flag --.*\n/gm, '').replaceAll('\\"', '"')
  for (const [stage, pattern] of STAGES) {
    const found = pattern.exec(text)?.[0].replace(/(?:, path: |" path=|\\n--node-labels).*|"}?$/, '')
    if (found === undefined) continue
    const error = found
      .replace(OWN_OBJECTION, '')
      .replace(/^\[(?:, )?(.*)\]$/, '$1')
      .slice(0, 500)
    return error ? { stage, error } : { stage: 'none' }
  }
}

/** A wrapper might not pass on the flags that keep it from starting. */
function isKubeletItself(files: Files, program: string): boolean {
  if (basename(program) !== 'kubelet' || !program.startsWith('/') || files.stat(program)?.type !== 'file') return false
  const file = files.open(program)
  try {
    return file.size >= 4 && file.read(0, 4).toString('latin1') === '\x7fELF'
  } finally {
    file.close()
  }
}

/** The configuration comes on stdin, so that a text can be judged before it is written. */
function commandFor(files: Files): string[] {
  const { flags } = readKubelet({ files })
  return [
    ...kubeletCommand(files),
    ...STOPPERS,
    ...('config' in flags ? ['--config=/dev/stdin'] : []),
    ...('config-dir' in flags ? ['--config-dir='] : []),
    ...('log-dir' in flags || 'log-file' in flags ? ['--logtostderr=true', '--log-file='] : []),
  ]
}

function configFor(files: Files): string {
  const texts = readKubelet({ files }).configFiles.map((path) => files.readText(path))
  if (texts.length === 1) return texts[0] ?? STUB
  // In the YAML of Kubernetes, `no` is false.
  const load = (text = STUB) => orUndefined(() => loadAll(text, { json: true, schema: YAML11_SCHEMA }).find(isDict))
  const parts = texts.map(load)
  return parts.every(Boolean)
    ? JSON.stringify((parts as Dict[]).reduce(merged))
    : (texts[parts.indexOf(undefined)] ?? STUB)
}
