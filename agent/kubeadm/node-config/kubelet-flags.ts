// Where kubelet's flags are set, and their edits there. Each edit is read back as systemd would read it.
import { isDeepStrictEqual } from 'node:util'
import { refuse } from '#lib/errors.ts'
import type { Files } from '../../api/host.ts'
import { editVariables } from '../../formats/assignments.ts'
import { usesOfFlag } from '../../formats/flag-edit.ts'
import { findFlag, withFlagValue, withoutFlag } from '../../formats/flag-text.ts'
import { flagList } from '../../formats/flags.ts'
import { ENV_FILE } from '../../formats/shell-env.ts'
import { placeOf } from '../../formats/splice.ts'
import { KUBEADM_FLAGS, kubeletCommand } from '../kubelet-command.ts'
import { serviceCommand, unitPaths } from '../units.ts'

export const KUBEADM_ARGS = 'KUBELET_KUBEADM_ARGS'

/** The files that make up its command line. */
export function flagFiles(files: Files): string[] {
  const units = unitPaths(files, 'kubelet')
  const named = serviceCommand(files, 'kubelet').environmentFiles
  return [...units, ...(units.length > 0 ? named : [KUBEADM_FLAGS, '/etc/default/kubelet', '/etc/sysconfig/kubelet'])]
}

/** Of the use that counts. `word` has its dashes. */
export function placeOfFlag(files: Files, word: string): string {
  const path = editsOf(files, (text) => withoutFlag(text, word)).at(-1)?.path
  const text = path && files.readText(path)!
  return text ? `${path}, ${placeOf(text, findFlag(text, word)!.start)}` : "kubelet's command line"
}

export function removeFlag(files: Files, word: string): Record<string, string> {
  const rest = (argv: string[]) => {
    const uses = word.startsWith('--') ? usesOfFlag(argv, word.slice(2)) : []
    return argv.filter(
      (each, at) => !each.startsWith(`${word}=`) && each !== word && !uses.some(({ last }) => last === at),
    )
  }
  return safely(files, word, (text) => withoutFlag(text, word), rest)
}

/** Of a flag that holds `name=value` items with commas between them. The flag goes with its last item. */
export function removeFlagItems(files: Files, name: string, unwanted: string[]): Record<string, string> {
  const word = `--${name}`
  const isWanted = (item: string) => !unwanted.includes(item.split('=')[0]!.trim())
  const edit = (text: string): string => {
    const flag = findFlag(text, word)
    if (!flag) return text
    const [head, tail] = [text.slice(0, flag.end), text.slice(flag.end)]
    let kept: string[] = []
    const edited = withFlagValue(head, word, (value) => (kept = value.split(',').filter(isWanted)).join(','))
    if (edited === head) return head + edit(tail)
    return kept.length > 0 ? edited + tail : withoutFlag(text, word)
  }
  return safely(files, word, edit, (argv) => othersThan(name, argv))
}

/** Where it is set, or else among kubeadm's own flags. */
export function setFlag(files: Files, name: string, value: string): Record<string, string> {
  const word = `--${name}`
  if (!/^[\w./:@-]+$/.test(value)) refuse(`${JSON.stringify(value)} is no plain value for ${word}`, 'Set it by hand.')
  const isSet = usesOfFlag(kubeletCommand(files), name).length > 0
  const added = {
    value: (variable: string, old: string) => (variable === KUBEADM_ARGS ? `${old} ${word}=${value}`.trim() : old),
  }
  const edit = (text: string, path: string) => {
    if (isSet) return withFlagValue(text, word, () => value)
    return path === KUBEADM_FLAGS ? editVariables(text, ENV_FILE, added) : text
  }
  return safely(files, word, edit, (argv) => othersThan(name, argv))
}

function othersThan(name: string, argv: string[]) {
  return flagList(argv).filter(([each]) => each !== name)
}

/** The last of the edits that count. What `rest` picks from the command line must stay as it is. */
function safely(
  files: Files,
  word: string,
  edit: (text: string, path: string) => string,
  rest: (argv: string[]) => unknown,
) {
  const last = editsOf(files, edit).at(-1)
  if (last && isDeepStrictEqual(rest(last.argv), rest(kubeletCommand(files)))) return { [last.path]: last.text }
  refuse(
    `${word} is set in a way that cannot be edited safely`,
    '`systemctl cat kubelet` shows the files. Correct it by hand.',
  )
}

/** Those that change the command line. A variable that a later file sets again does not. */
function editsOf(files: Files, edit: (text: string, path: string) => string) {
  const before = kubeletCommand(files)
  return flagFiles(files).flatMap((path) => {
    const text = edit(files.readText(path) ?? '', path)
    const argv = kubeletCommand({ ...files, readText: (each) => (each === path ? text : files.readText(each)) })
    return isDeepStrictEqual(argv, before) ? [] : { path, text, argv }
  })
}
