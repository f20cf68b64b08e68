// The edits of `ini_file`.
import { insertLines, splitLines } from './lines.ts'
import { newlineOf } from './splice.ts'

export interface IniEdit {
  section?: string
  /** Among sections of one name, it is the first that has each of these options, with one of its values if any are given. */
  section_has_values?: { option: string; values: string[] }[]
  option?: string
  /** None for an option that stands alone. */
  values: string[]
  exclusive: boolean
  allow_no_value: boolean
  no_extra_spaces: boolean
  ignore_spaces: boolean
  modify_inactive_option: boolean
}

export interface IniOutcome {
  text: string
  /** What was done, if the text differs. */
  action: string
}

interface Assignment {
  index: number
  active: boolean
  value: string
}

export function setIniOption(text: string, edit: IniEdit): IniOutcome {
  // Ansible starts an empty file with an empty line, and a file that it made must compare equal.
  const lines = splitLines(text || '\n')
  const newline = newlineOf(text)
  const lineOf = (option: string | undefined, value: string | undefined) =>
    `${option}${value === undefined ? '' : `${edit.no_extra_spaces ? '=' : ' = '}${value}`}${newline}`
  const format = (value: string | undefined) => lineOf(edit.option, value)
  const values = edit.values.length > 0 ? [...new Set(edit.values)] : [undefined]
  const missing: (string | undefined)[] = edit.option ? values : []
  const range = findSection(lines, edit)
  if (!range) {
    const head = [`[${edit.section}]${newline}`]
    for (const { option, values: its } of edit.section_has_values ?? []) {
      const written = its.length === 0 && edit.allow_no_value ? [undefined] : its
      if (option !== edit.option) head.push(...written.map((value) => lineOf(option, value)))
      else if (!edit.exclusive) missing.push(...its.filter((value) => !missing.includes(value)))
    }
    insertLines(lines, lines.length, [...head, ...missing.map(format)])
    return { text: lines.join(''), action: edit.option ? 'section and option added' : 'only section added' }
  }

  const assign = ({ index, active, value: old }: Assignment, value: string | undefined) => {
    const alone = edit.allow_no_value && !value
    const wanted = format(alone ? undefined : value)
    const same = edit.ignore_spaces ? active && old === (value ?? '') : lines[index] + newline === wanted
    if (!same) lines[index] = (lines[index]!.startsWith('\uFEFF') ? '\uFEFF' : '') + wanted
  }
  const others: Assignment[] = []
  for (const found of assignmentsOf(lines, range, edit.option)) {
    if (!found.active && !edit.modify_inactive_option) continue
    const at = missing.findIndex((value) => value === undefined || value === found.value)
    if (at >= 0) assign(found, missing.splice(at, 1)[0])
    else others.push(found)
  }
  for (const other of edit.exclusive && !edit.allow_no_value ? others : []) {
    if (missing.length > 0) assign(other, missing.shift())
    else if (other.active) lines[other.index] = ''
  }
  const lastSetting = lines.slice(0, range.end).findLastIndex((line) => /^\s*[^\s#;]/.test(line))
  insertLines(lines, lastSetting + 1, missing.map(format))
  return { text: lines.join(''), action: missing.length > 0 ? 'option added' : 'option changed' }
}

/** Without an option, the whole section goes. */
export function removeIniOption(text: string, edit: IniEdit): IniOutcome {
  const lines = splitLines(text)
  const range = findSection(lines, edit) ?? { start: 0, end: 0 }
  if (!edit.option) return { text: lines.fill('', range.start, range.end).join(''), action: 'section removed' }
  for (const { index, active, value } of assignmentsOf(lines, range, edit.option)) {
    if (active && (edit.exclusive || edit.values.includes(value))) lines[index] = ''
  }
  return { text: lines.join(''), action: 'option changed' }
}

function findSection(lines: string[], edit: IniEdit): { start: number; end: number } | undefined {
  const { section: name, section_has_values: conditions = [] } = edit
  const rangeBelow = (header: number) => {
    const next = lines.findIndex((line, index) => index > header && /^\uFEFF?\[/.test(line))
    return { start: Math.max(header, 0), end: next < 0 ? lines.length : next }
  }
  if (!name) return rangeBelow(-1)
  return lines
    .flatMap((line, index) => (/^\uFEFF?\[(.*?)\]/.exec(line)?.[1]?.trim() === name.trim() ? rangeBelow(index) : []))
    .find((range) =>
      conditions.every(({ option, values }) =>
        assignmentsOf(lines, range, option).some(({ value }) => values.length === 0 || values.includes(value)),
      ),
    )
}

function assignmentsOf(lines: string[], range: { start: number; end: number }, option?: string): Assignment[] {
  return lines.slice(range.start, range.end).flatMap((line, offset) => {
    const [lead = '', comment] = /^\uFEFF?[ \t]*([#;]?)[ \t]*/.exec(line)!
    if (!option || !line.startsWith(option, lead.length)) return []
    const rest = /^[ \t]*(?:=[ \t]*([^\r\n]*))?\r?\n?$/.exec(line.slice(lead.length + option.length))
    return rest ? [{ index: range.start + offset, active: !comment, value: rest[1] ?? '' }] : []
  })
}
