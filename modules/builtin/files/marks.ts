// The flags of chattr and the label of SELinux. Node has no calls for either, so the host's programs read and set them.
import type { Host } from '#agent/api/host.ts'
import { failure } from '#lib/errors.ts'
import type { Change } from '#protocol/change.ts'

/** In the order of a label's parts, each with its option of chcon. */
const LABEL_PARTS = { seuser: '--user', serole: '--role', setype: '--type', selevel: '--range' }
/** The file system sets these by itself. */
const NOT_OURS = /[-eEhINV]/g

export type Marks = Partial<Record<'attributes' | keyof typeof LABEL_PARTS, string>>

/**
 * Adds what gives these paths the task's flags and label, once `changes` are made. Flags are removed first and added
 * last, since an immutable file takes no other change.
 */
export async function withMarks(
  host: Host,
  marks: Marks,
  paths: Iterable<string>,
  changes: Change[],
): Promise<Change[]> {
  const isLabelled = labelAskedFor(marks).some(Boolean) && host.files.stat('/sys/fs/selinux/enforce')
  if (!isLabelled && !/\w/.test(marks.attributes ?? '')) return changes
  const [first, last]: [Change[], Change[]] = [[], []]
  const replacing = new Map(changes.flatMap((change) => (makesPath(change) ? [[change.path, change.kind]] : [])))
  for (const path of new Set(paths)) {
    const present = host.files.lstat(path)
    if (!present && !replacing.has(path)) continue
    const isOnDisk = host.live && present?.stats !== undefined
    const isLink = replacing.has(path) ? replacing.get(path) === 'link' : present?.type === 'link'
    // A file that is rewritten keeps its label.
    const keepsLabel = isOnDisk && (!replacing.has(path) || (present.type === 'file' && !isLink))
    if (isLabelled) last.push(...(await relabel(host, marks, path, keepsLabel)))
    if (isLink || present?.type === 'other' || !/\w/.test(marks.attributes ?? '')) continue
    const flags = isOnDisk && present.type !== 'link' ? await readFlags(host, path) : ''
    const { removed, added } = compareFlags(marks.attributes!, flags, replacing.has(path))
    if (removed) first.push(chattr(path, '-', removed))
    if (added) last.push(chattr(path, '+', added))
  }
  return [...first, ...changes, ...last]
}

function makesPath(change: Change) {
  return change.kind === 'write' || change.kind === 'mkdir' || change.kind === 'link'
}

function compareFlags(asked: string, flags: string, isReplaced: boolean): { removed: string; added: string } {
  const without = (letters: string, others: string) => letters.replace(/./g, (one) => (others.includes(one) ? '' : one))
  const named = asked.replace('=', '').replace('+', '').replace(NOT_OURS, '')
  if (asked.startsWith('-')) return { removed: without(flags, without(flags, named)), added: '' }
  return {
    removed: asked.startsWith('+') ? '' : without(flags, named),
    added: isReplaced ? named : without(named, flags),
  }
}

/** A file system without flags has none set, and neither has a host without the programs to set them. */
async function readFlags(host: Host, path: string): Promise<string> {
  const { stdout } = await host.query(['lsattr', '-d', '--', path])
  return stdout.split(' ', 1)[0]!.replace(NOT_OURS, '')
}

/** The path is absolute, so it cannot pass for an option. */
function chattr(path: string, sign: '+' | '-', flags: string): Change {
  const undo = { argv: ['chattr', (sign === '+' ? '-' : '+') + flags, path] }
  return { kind: 'command', argv: ['chattr', sign + flags, path], undo, repeatable: true }
}

function labelAskedFor(marks: Marks): (string | undefined)[] {
  return Object.keys(LABEL_PARTS).map((name) => marks[name as keyof Marks])
}

async function relabel(host: Host, marks: Marks, path: string, keepsLabel: boolean): Promise<Change[]> {
  const asked = labelAskedFor(marks)
  const label = keepsLabel ? await readLabel(host, ['stat', '-c', '%C', '--', path]) : []
  const usual = asked.includes('_default') ? await readLabel(host, ['matchpathcon', '-n', '--', path]) : []
  const options = Object.values(LABEL_PARTS).flatMap((option, at) => {
    const part = asked[at] === '_default' ? usual[at] : asked[at]
    return part && part !== label[at] ? [`${option}=${part}`] : []
  })
  if (options.length === 0) return []
  const chcon = (...words: string[]) => ({ argv: ['chcon', '--no-dereference', ...words, path] })
  const undo = label.length > 0 ? chcon('--', label.filter(Boolean).join(':')) : 'nothing'
  return [{ kind: 'command', ...chcon(...options, '--'), undo, repeatable: true }]
}

/** A level has colons of its own. */
async function readLabel(host: Host, argv: string[]): Promise<(string | undefined)[]> {
  const { rc, stdout } = await host.query(argv)
  if (rc === 127) throw failure(`The SELinux arguments need the host's ${argv[0]}.`, 'Install it.')
  return /^([^:\s]+):([^:\s]+):([^:\s]+)(?::(\S+))?$/.exec(stdout.trim())?.slice(1) ?? []
}

/** For a module that makes the folders above its path, which get the marks too. */
export function foldersMadeBy(changes: Change[]): string[] {
  return changes.flatMap((change) => (change.kind === 'mkdir' ? change.path : []))
}
