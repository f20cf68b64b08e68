// What a dnf task asks of dnf, as far as the installed packages tell. dnf is slow to start, so rpm is asked first.
import type { Host } from '#agent/api/plan.ts'
import { labelOf, splitRpmVersion, type Package } from '#agent/formats/packages.ts'
import { compileGlob } from '#lib/glob.ts'
import { readForeseen } from '../foresight.ts'
import { ask, requireNames } from '../tools.ts'
import { commandLine, rpmFor, type Args } from './command-line.ts'

const NAME = /^(?:@[\w ./:*-]+|[\w*/][\w.+*?:~^()/[\]-]*(?: *(?:[<>]=?|=) *[\w.+:~^-]+)?)$/

export interface Operand {
  /** For the command line. */
  word: string
  /** The name of the package, with what is known of its version. */
  label: string
  /** Whether the task cannot be done without a step for it. */
  isNeeded: boolean
}

export interface Request {
  verb: string
  operands: Operand[]
}

/** `notes` are the lines of `results` that tell of no step. */
export async function findRequests(
  args: Args,
  host: Host,
  installed: Package[],
): Promise<{ requests: Request[]; notes: string[] }> {
  const { name: names = [], packageFiles = [], state } = args
  if (state === 'latest' && names.join() === '*') return { requests: [{ verb: 'upgrade', operands: [] }], notes: [] }
  requireNames(names, NAME)
  const present: string[] = []
  for (const name of names) if (await isInstalled(args, host, name, installed)) present.push(name)
  const groups = names.filter((name) => name.startsWith('@'))
  const missing = names.filter((name) => !present.includes(name) && !groups.includes(name))
  const operands = (words: string[], isNeeded = false) => words.map((word) => ({ word, label: word, isNeeded }))
  const request = (verb: string, all: Operand[]) => (all.length > 0 ? [{ verb, operands: all }] : [])

  if (state === 'absent') {
    const removal = request('remove', [...operands(present, true), ...operands(groups)])
    const notes = missing.map((name) => `No match for argument: ${name}`)
    return { requests: [...removal, ...(args.autoremove ? [{ verb: 'autoremove', operands: [] }] : [])], notes }
  }
  const files = packageFiles
    .filter((file) => !matches(labelOf(file), installed) && (!args.update_only || matches(file.name, installed)))
    .map((file) => ({ word: file.path, label: labelOf(file), isNeeded: true }))
  const notes = packageFiles.map(({ source }) => `Installed ${source}`)
  if (args.update_only) {
    notes.push(...missing.map((name) => `Packages providing ${name} not installed due to update_only specified`))
    return { requests: request('upgrade', [...files, ...operands(present)]), notes }
  }
  // A wildcard may match more than is installed.
  const open = [...groups, ...present.filter((name) => /[*?[]/.test(name))]
  const installation = request('install', [...files, ...operands(missing, true), ...operands(open)])
  return {
    requests: [...installation, ...request('upgrade', operands(state === 'latest' ? [...present, ...groups] : []))],
    notes,
  }
}

/** Tries each way of naming a package: with or without epoch, version, release and architecture. */
export function matches(wanted: string, packages: Package[]): boolean {
  const pattern = compileGlob(wanted)
  return packages.some(({ name, arch, version: full }) => {
    const { epoch = '0', version, release } = splitRpmVersion(full)
    const versions = [version, `${version}-${release}`].flatMap((rest) => [rest, `${epoch}:${rest}`])
    const labels = [name, ...versions.map((each) => `${name}-${each}`)]
    return labels.some((label) => pattern.test(label) || pattern.test(`${label}.${arch}`))
  })
}

/** By its name, or by a file or a capability that it provides. */
async function isInstalled(args: Args, host: Host, name: string, installed: Package[]): Promise<boolean> {
  if (name.startsWith('@')) return false
  if (matches(name, installed)) return true
  if (readForeseen(host).rpms.some((found) => found.name === name)) return false
  if (!/[<>=]/.test(name)) return (await ask(host, [...rpmFor(args), '-q', '--whatprovides', name], [0, 1])).rc === 0
  const query = ['repoquery', '--quiet', '--installed', `--whatprovides=${name.replace(/ *([<>=]+) */, ' $1 ')}`]
  return (await ask(host, commandLine(args, host, query))).stdout.trim() !== ''
}
