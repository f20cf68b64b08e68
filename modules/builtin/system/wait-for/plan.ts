import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { readGreeting } from '#agent/os/greeting.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { compilePythonRegex } from '#lib/python-regex.ts'
import { pathFacts } from '../../files/describe.ts'
import { watchConnections } from './connections.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.waitFor>

export const waitFor: Planner<typeof specs.waitFor> = async (args, host) => {
  const { port = null, path = null, state, search_regex = null } = args
  if (!host.live) throw new NodemendError('not-live', 'wait_for needs a running host')
  if (path && (port || state === 'stopped')) {
    throw badArguments(
      'wait_for takes `path` without `port` or `state: stopped`',
      'Wait for one thing in each task; a file goes `absent`.',
    )
  }
  if (state === 'drained' ? !port : args.exclude_hosts) {
    throw badArguments('`state: drained` needs `port`, and `exclude_hosts` needs both', 'Give them.')
  }
  const isInUse = state === 'drained' ? await watchConnections(args, host) : undefined
  const gone = state !== 'started' && state !== 'present'
  const pattern = search_regex && !gone ? compilePythonRegex(search_regex, { multiline: true }) : undefined
  const what = describe(args, gone)
  const started = Date.now()
  const seconds = () => (Date.now() - started) / 1000
  let ending: 'met' | 'late' | undefined
  let match: RegExpExecArray | null | undefined

  // The deadline is kept here, so that a miss is a result with `msg` and `elapsed`, as playbooks expect.
  const until = async () => {
    if (seconds() < args.delay) return 'not looked yet'
    if (!port && !path) ending = seconds() >= args.delay + args.timeout ? 'met' : undefined
    else {
      const text = isInUse ? (isInUse() ? '' : undefined) : await poll(args, host, pattern, args.timeout - seconds())
      match = text === undefined ? undefined : pattern?.exec(text)
      if (gone ? text === undefined : text !== undefined && match !== null) ending = 'met'
      else if (seconds() >= args.timeout) ending = 'late'
    }
    return ending ? true : 'not yet'
  }
  const result = async () => {
    const elapsed = Math.floor(seconds())
    if (!ending) return { skipped: true, msg: 'A preview does not wait' }
    if (ending === 'late') return { failed: true, elapsed, msg: args.msg ?? `Timeout when waiting for ${what}` }
    const match_groups = match?.slice(1).map((group) => group ?? null) ?? []
    const file = path && (await pathFacts(host, path))
    return { state, port, path, search_regex, match_groups, match_groupdict: { ...match?.groups }, elapsed, ...file }
  }
  const timeout = args.delay + args.timeout + args.connect_timeout + (args.sleep ?? 1) + 60
  return { waits: [{ what, timeout, until, every: args.sleep }], result }
}

/** What the file holds or the port sends, as far as `pattern` needs it. Undefined if it is not there. */
async function poll(args: Args, { files }: Host, pattern: RegExp | undefined, secondsLeft: number) {
  if (args.port) {
    const limits = { connect: args.connect_timeout, read: Math.max(1, secondsLeft) }
    return readGreeting(args.host, args.port, limits, (text) => pattern?.test(text) ?? true)
  }
  if (!files.stat(args.path!)) return undefined
  return pattern ? files.readText(args.path!) : ''
}

function describe({ host, port, path, search_regex, state, timeout }: Args, gone: boolean): string {
  if (!port && !path) return `${timeout} s to pass`
  const target = path ?? `${host}:${port}`
  if (state === 'drained') return `${target} to drain`
  if (gone) return `${target} to ${path ? 'be absent' : 'stop'}.`
  if (search_regex) return `search string ${search_regex} in ${target}`
  return path ? `file ${path}` : target
}
