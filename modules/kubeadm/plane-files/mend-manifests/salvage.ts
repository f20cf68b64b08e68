// What can be saved of a damaged manifest. It holds the operator's latest edit, which no copy has.
import { usesOfFlag } from '#agent/formats/flag-edit.ts'
import { flagList } from '#agent/formats/flags.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { findDamage, type Damage } from '#agent/formats/manifest-damage.ts'
import { countUnknownFields } from '#agent/formats/pod-shape.ts'
import { appendItem, removeAt } from '#agent/formats/yaml-edit.ts'
import { commandOf } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { groupBy, unique } from '#lib/data.ts'
import { setItem } from '../cures.ts'

const FLAG_LINE = /^([ \t]*(?:-[ \t]*)?)(["']?--\w.*)$/s
const INDENTS = [0, 2, 4, 6, 8, 10]

/** The text with its indentation put right, if there is just one way to do that. */
export function reindented(text: string, { line }: Damage): string | undefined {
  const lines = text.split('\n')
  const leads = groupBy(
    lines.flatMap((each) => FLAG_LINE.exec(each)?.[1] ?? []),
    (lead) => lead,
  )
  const usual = leads.sort((a, b) => b.length - a.length)[0]?.[0]
  const aligned = lines.map((each) => each.replace(FLAG_LINE, (_, _lead, flag: string) => usual + flag))
  if (isSound(aligned.join('\n'))) return aligned.join('\n')
  // A parser may notice the slip a line or two later.
  const suspects = [line - 3, line - 2, line - 1, line].filter((index) => lines[index]?.trim())
  const candidates = suspects.flatMap((index) =>
    INDENTS.map((indent) => aligned.with(index, ' '.repeat(indent) + lines[index]!.trimStart()).join('\n')),
  )
  const sound = unique(candidates).filter(isSound)
  return sound.length === 1 ? sound[0] : undefined
}

function isSound(text: string): boolean {
  if (findDamage(text, true)) return false
  const { apiVersion: _, kind: __, metadata, spec, status, ...strays } = parseObject<Pod>(text)!
  const hasStrays = Object.keys({ ...strays, ...status }).length > 0
  return (
    !hasStrays && countUnknownFields(spec) === 0 && !commandOf({ metadata, spec }).some((word) => word.includes(' - '))
  )
}

/** Those on whole lines. The last line of a file that was cut off may hold half a value. */
export function flagsLeftIn(text: string): string[] {
  const [first = ''] = text.match(/^\s*image:/gm)?.[1] ? text.split(/^\s*image:/m) : [text]
  const lines = first.split('\n').slice(0, -1)
  return lines.flatMap((line, index) => {
    const word = FLAG_LINE.exec(line)?.[2]!
      .replace(/\s+#.*/s, '')
      .trim()
    const flag = /^(?:(--[\w-]+(?:=[^\s\0]*)?)|'(--[^']+)'|"(--[^"\\]+)")$/
      .exec(word ?? '')
      ?.slice(1)
      .find(Boolean)
    const hasValueBelow = !flag?.includes('=') && /^\s*- (?!["']?--)/.test(lines[index + 1] ?? '')
    return flag && !hasValueBelow ? flag : []
  })
}

/** Each of these takes the place of the manifest's flags of its name. */
export function withFlags(text: string, words: string[]): string {
  for (const pairs of groupBy(flagList(words), ([name]) => name)) {
    const container = parseObject<Pod>(text)!.spec.containers[0]!
    const key = container.args?.length ? 'args' : 'command'
    const [at, present] = [['spec', 'containers', 0, key], container[key] ?? []]
    const name = pairs[0]![0]
    const values = flagList([...(container.command ?? []), ...(container.args ?? [])]).flatMap(([flag, value]) =>
      flag === name ? value : [],
    )
    // A value with blanks may have been folded over two lines.
    if (pairs.every(([, value]) => values.some((old) => `${old} `.startsWith(`${value} `)))) continue
    const [wanted, uses] = [pairs.map((pair) => `--${pair.join('=')}`), usesOfFlag(present, name)]
    if (uses.length === 1 && wanted.length === 1 && uses[0]!.first === uses[0]!.last) {
      text = setItem(text, [...at, uses[0]!.first], wanted[0]!)
      continue
    }
    for (const index of unique(uses.flatMap(({ first, last }) => [first, last])).toReversed())
      text = removeAt(text, [...at, index])
    for (const word of wanted) text = appendItem(text, at, word)
  }
  return text
}

/** The numbers of the lines whose content the new text lacks. */
export function linesLeftOut(damaged: string, text: string): number[] {
  const contentOf = (line: string) => line.replace(/[\s\0"']|^\s*-(?=\s)/g, '')
  const kept = new Set(text.split('\n').map(contentOf))
  const isKept = (line: string) => kept.has(contentOf(line)) || /creationTimestamp: null/.test(line)
  return damaged
    .split('\n')
    .slice(0, -1)
    .flatMap((line, index) => (isKept(line) ? [] : index + 1))
}
