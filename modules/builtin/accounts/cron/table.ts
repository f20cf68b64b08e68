// The edits of a crontab's lines. Ansible's comment marks each job, so that either program finds the other's.
import { failure } from '#lib/errors.ts'

const MARK = '#Ansible: '

export function namesOf(lines: string[]): Record<'jobs' | 'envs', string[]> {
  return {
    jobs: lines.flatMap((line) => (line.startsWith(MARK) ? line.slice(MARK.length) : [])),
    envs: lines.flatMap((line) => (/^\S+=/.test(line) ? line.split('=')[0]! : [])),
  }
}

/** Without `job` it is removed. A line that is the job already, and has no name, is given this one. */
export function withJob(lines: string[], name: string, job: string | undefined): string[] {
  const mark = MARK + name
  const entry = job === undefined ? [] : [mark, job]
  if (lines.includes(mark))
    return lines.flatMap((line, at) => (line === mark ? entry : lines[at - 1] === mark ? [] : line))
  const wasNameless = (at: number) => lines[at - 1] === `${MARK}None`
  const at = lines.findIndex(
    (line, index) => line === job && (wasNameless(index) || !lines[index - 1]?.startsWith(MARK)),
  )
  if (at < 0) return [...lines, ...entry]
  return wasNameless(at) ? lines.with(at - 1, mark) : lines.toSpliced(at, 0, mark)
}

/** Without `value` it is removed. */
export function withVariable(
  lines: string[],
  name: string,
  value: string | undefined,
  { insertafter, insertbefore }: { insertafter?: string; insertbefore?: string },
): string[] {
  const sets = (variable: string) => (line: string) => line.startsWith(`${variable}=`)
  const entry = value === undefined ? [] : [`${name}="${value}"`]
  if (value === undefined || lines.some(sets(name))) return lines.flatMap((line) => (sets(name)(line) ? entry : line))
  const neighbour = insertafter || insertbefore
  const at = neighbour ? lines.findIndex(sets(neighbour)) : 0
  if (at < 0) throw failure(`The crontab has no variable ${neighbour}.`, 'Set that one first.')
  return lines.toSpliced(insertafter ? at + 1 : at, 0, ...entry)
}
