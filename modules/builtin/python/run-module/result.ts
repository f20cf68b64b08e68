// Reads what a module printed.
import { isDict, mapValues, parseJson, type Dict } from '#lib/data.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import type { TaskResult } from '#protocol/messages.ts'

/** A module must not choose the program that later tasks run under. */
const INTERPRETER_FACT = /^(?:ansible_.*_interpreter$|(?:ansible_)?discovered_interpreter_)/

export function resultOf(name: string, outcome: CommandOutcome): TaskResult {
  // Only `nodemend_in_doubt=done` gives this.
  if (outcome.stdout === '' && outcome.rc === 0) return { changed: true }
  const lines = outcome.stdout.split('\n').map((line) => line.trim())
  const end = lines.findLastIndex((line) => line.endsWith('}')) + 1
  const printed = lines.reduce<unknown>(
    (found, line, at) => found ?? (line.startsWith('{') ? parseJson(lines.slice(at, end).join('\n')) : undefined),
    undefined,
  )
  if (!isDict(printed)) return noResult(name, outcome)

  const { invocation: _, warnings = [], ...result } = mapValues(printed, untagged)
  const junk = lines.slice(end).join('\n').trim()
  const all = [warnings ?? [], junk ? `${name} printed this after its result: ${junk}` : []].flat()
  const { ansible_facts: facts, exception } = printed
  return {
    ...without(result, /^_ansible_/),
    changed: Boolean(result.changed),
    ...(all.length > 0 && { warnings: all }),
    ...(isDict(facts) && { ansible_facts: without(result.ansible_facts as Dict, INTERPRETER_FACT) }),
    ...(isDict(exception) && result.exception !== result.msg && { msg: `${result.exception}` }),
  }
}

function noResult(name: string, { rc, stdout, stderr }: CommandOutcome): TaskResult {
  const said = (stderr.trim() || stdout.trim()).split('\n').at(-1)!.slice(0, 500)
  const advice = said.startsWith('SyntaxError')
    ? ". The host's Python may be too old for it, or for this ansible-core"
    : ''
  const msg = `${name} ended with status ${rc} and gave no result${said && `: ${said}`}${advice}`
  return { changed: false, failed: true, msg, rc, module_stdout: stdout.trim(), module_stderr: stderr }
}

/** From ansible-core 2.19 on, warnings, errors and deprecated values come as objects that name their type. */
function untagged(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(untagged)
  if (!isDict(value)) return value
  if (!('__ansible_type' in value)) return mapValues(value, untagged)
  if (!isDict(value.event)) return 'value' in value ? untagged(value.value) : value
  const msg = messagesOf(value.event).join(': ')
  return value.__ansible_type === 'DeprecationSummary' ? { msg, version: value.version, date: value.date } : msg
}

/** Its own, and those of its causes that add something. */
function messagesOf({ msg, chain }: Dict): string[] {
  const causes = isDict(chain) && isDict(chain.event) ? messagesOf(chain.event) : []
  return [String(msg), ...causes.filter((cause) => !String(msg).includes(cause))]
}

function without(values: Dict, names: RegExp): Dict {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !names.test(name)))
}
