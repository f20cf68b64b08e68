import type { Files } from '#agent/api/host.ts'
import type { Change, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.modprobe>

export const modprobe: Planner<typeof specs.modprobe> = (args, { files, live }) => {
  const { name, state, params } = args
  if (!/^\w[\w-]*$/.test(name)) {
    throw badArguments(`${JSON.stringify(name)} is not the name of a kernel module`, 'Write it like br_netfilter.')
  }
  if (!live && args.persistent === 'disabled') throw new NodemendError('not-live', 'modprobe needs a running kernel')
  return {
    changes: [...(live ? inKernel(args, files) : []), ...(args.persistent === 'disabled' ? [] : atBoot(args, files))],
    result: { name, state, params },
  }
}

function inKernel({ name, state, params }: Args, files: Files): Change[] {
  if (isLoaded(files, name) === (state === 'present')) return []
  const unload = { argv: ['modprobe', '-r', name] }
  // The parameters that a module was loaded with are lost with it, so unloading has no inverse.
  if (state === 'absent') return [{ kind: 'command', ...unload, repeatable: true }]
  const argv = ['modprobe', name, ...splitShellWords(params)]
  const inEffect = ['test', '-d', `/sys/module/${canonical(name)}`]
  return [{ kind: 'command', argv, repeatable: true, undo: unload, inEffect }]
}

function isLoaded(files: Files, name: string): boolean {
  const release = files.readText('/proc/sys/kernel/osrelease')?.trim()
  const holds = (path: string, word: string) => canonical(`\n${files.readText(path) ?? ''}`).includes(canonical(word))
  return holds('/proc/modules', `\n${name} `) || holds(`/lib/modules/${release}/modules.builtin`, `/${name}.ko\n`)
}

function atBoot({ name, params, persistent }: Args, files: Files): Change[] {
  const present = persistent === 'present'
  const options = (present ? params.split(/\s+/).filter(Boolean) : []).map((option) => `options ${name} ${option}`)
  return [
    ...keepLines(files, '/etc/modules-load.d', name, [name], present ? [name] : []),
    ...keepLines(files, '/etc/modprobe.d', name, ['options', name], options),
  ]
}

/** Makes `wanted` the folder's only lines that begin with these words. Others are commented out. */
function keepLines(files: Files, folder: string, name: string, words: string[], wanted: string[]): Change[] {
  const isOurs = (line: string) =>
    words.every((word, at) => canonical(line).trim().split(/\s+/)[at] === canonical(word))
  const paths = files.list(folder).flatMap((file) => (file.endsWith('.conf') ? `${folder}/${file}` : []))
  const texts = new Map(paths.map((path) => [path, files.readText(path) ?? '']))
  const settings = (lines: string[]) => {
    const each = lines.flatMap((line) => line.trim().split(/\s+/).slice(words.length))
    return `${lines.length > 0} ${[...new Set(each)].toSorted().join(' ')}`
  }
  if (settings([...texts.values()].flatMap((text) => text.split('\n').filter(isOurs))) === settings(wanted)) return []

  const edited = new Map<string, string>()
  for (const [path, text] of texts) {
    const content = text.replace(/^.+$/gm, (line) => (isOurs(line) ? `#${line}` : line))
    if (content !== text) edited.set(path, content)
  }
  const own = `${folder}/${name}.conf`
  const kept = edited.get(own) ?? texts.get(own) ?? ''
  if (wanted.length > 0) edited.set(own, `${kept.replace(/[^\n]$/, '$&\n')}${wanted.join('\n')}\n`)
  const writes = [...edited].map(([path, content]): Change => ({ kind: 'write', path, content }))
  return files.stat(folder) ? writes : [{ kind: 'mkdir', path: folder }, ...writes]
}

/** The kernel takes a dash and an underscore for the same. */
function canonical(name: string): string {
  return name.replaceAll('-', '_')
}
