// A .repo file as Python's configparser reads and writes it, since a file that Ansible wrote must compare equal.
import { failure } from '#lib/errors.ts'

export type Repositories = Map<string, Map<string, string>>

/** Comments are lost, and keys come in lower case. */
export function parseRepoFile(text: string, path: string): Repositories {
  const sections: Repositories = new Map()
  let section: Map<string, string> | undefined
  let open: { key: string; indent: number; value: string } | undefined
  for (const [index, whole] of text
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .entries()) {
    const [line, indent] = [whole.trim(), whole.search(/\S/)]
    if (/^[#;]/.test(line) || (!line && !open)) continue
    const [, name] = /^\[(.+)\]/.exec(line) ?? []
    const [, key, value = ''] = /^(.+?)\s*[=:]\s*(.*)$/.exec(line) ?? []
    if (open && (!line || indent > open.indent)) open.value += `\n${line}`
    else if (name) {
      sections.set(name, (section = sections.get(name) ?? new Map()))
      open = undefined
    } else if (key && section) open = { key: key.toLowerCase(), indent, value }
    else throw failure(`${path}:${index + 1} is neither a [repository] nor a setting of one.`, 'Correct that line.')
    if (open) section!.set(open.key, open.value.trimEnd())
  }
  return sections
}

export function formatRepoFile(sections: Repositories): string {
  const setting = ([key, value]: [string, string]) => `${key} = ${value.replace(/\r\n?|\n/g, '\n\t')}\n`
  return [...sections].map(([name, settings]) => `[${name}]\n${[...settings].map(setting).join('')}\n`).join('')
}
