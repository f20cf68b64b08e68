import { basename } from 'node:path'
import { thinActionOf } from '#controller/python/action-plugins.ts'
import { findAnsibleCore } from '#controller/python/ansible-core.ts'
import { moduleOf } from '#controller/python/find.ts'
import { packModule, type Packed } from '#controller/python/pack.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { flagOf, textOf } from '#controller/run/executor/keywords.ts'
import { HOW_TO_RUN, isPreview } from '#controller/run/executor/not-run.ts'
import type { ActionReply } from '#controller/model/action-reply.ts'
import { evaluate, toText } from '#controller/template/index.ts'
import { isDict, shellQuote, unique, type Dict } from '#lib/data.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { TaskReply } from '#protocol/messages.ts'
import * as specs from './spec.ts'

/** How AnsibleModule refuses arguments, which no earlier task would mend. */
const BAD_ARGUMENTS =
  /^(?:Unsupported parameters|missing required arguments|parameters are |one of the following is|value of \S+ must be|argument '\S+' is of type)/

export async function runModule(args: Dict, context: ActionContext): Promise<ActionReply> {
  const module = moduleOf(context.hostTask.task.spec)
  const { name, importName, calledAs = name } = module
  const needsAction = thinActionOf(name)?.(args)
  if (needsAction) {
    const hint = 'Put the file on the host with `copy` or `template`, and name it there.'
    throw badArguments(`${name} needs its action plugin for ${needsAction}, and those are not supported`, hint)
  }
  const packed = packModule(module)
  if (context.check && !packed.mayHaveCheckMode) {
    const msg = `remote module (${calledAs}) does not support check mode`
    return unlessUnknown({ result: { changed: false, skipped: true, msg }, changes: [] }, name, context)
  }
  const reply = await context.call(specs.runModule, {
    name,
    importName,
    style: packed.style,
    parts: packed.parts.map(({ bytes, ...body }) => context.offerRanges(body, (at, n) => bytes.subarray(at, at + n))),
    arguments: argumentText({ ...args, ...settingsFor(calledAs, packed, context) }, packed, context),
    interpreter: interpreterOf(packed, context),
    check: context.check,
  })
  return unlessUnknown(withReports(reply, wantsDiff(context)), name, context)
}

function wantsDiff({ hostTask: { task, hidden }, run, scope }: ActionContext): boolean {
  return !hidden && (flagOf(task.keywords.diff, scope, 'diff') ?? run.settings.diff)
}

function settingsFor(name: string, { ansibleVersion }: Packed, context: ActionContext): Dict {
  return {
    _ansible_module_name: name,
    _ansible_check_mode: context.check,
    _ansible_diff: wantsDiff(context),
    _ansible_no_log: context.hostTask.hidden,
    _ansible_verbosity: context.run.io.verbosity,
    ...(ansibleVersion && { _ansible_version: ansibleVersion }),
  }
}

function argumentText(args: Dict, { style }: Packed, { scope }: ActionContext): string {
  // Unlike JSON.stringify, it tells 1.0 from 1.
  if (style !== 'pairs-file')
    return toText(evaluate('args | to_json', scope.with({ values: { args }, templated: false })))
  const pairs = Object.entries(args).map(([name, value]) => `${shellQuote(name)}=${shellQuote(toText(value))} `)
  return pairs.join('')
}

/** Undefined leaves it to the host to find its Python. */
function interpreterOf({ style, shebang }: Packed, { workerScope, worker, inventory }: ActionContext) {
  if (style === 'binary') return []
  const [program = 'python', ...options] = shebang
  const language = basename(program)
  const chosen = textOf(workerScope.get(`ansible_${language}_interpreter`), workerScope)
  if (chosen && !/^auto(?:_legacy)?(?:_silent)?$/.test(chosen)) return [...splitShellWords(chosen), ...options]
  if (language !== 'python') return shebang
  // The localhost that no inventory lists has the libraries that were installed beside Ansible.
  const own = inventory.tree.hosts.has(worker) ? undefined : findAnsibleCore()?.python
  return own ? [own, ...options] : undefined
}

/** Only the module knows whether running it was a change, and what its diff is. One that crashed has not said. */
function withReports(reply: TaskReply, showsDiff: boolean): TaskReply {
  const { result, changes, warnings = [] } = reply
  const diffs = showsDiff ? [result.diff].flat().filter(isDict).map(diffOf) : []
  const [ran] = result.changed || 'module_stdout' in result ? changes : []
  const reports = ran ? [{ ...ran, diff: joined(diffs, ran.summary) }] : []
  return { ...reply, changes: reports, warnings: [...warnings, ...[result.warnings ?? []].flat().map(toText)] }
}

function diffOf({ before, after, prepared, before_header, after_header }: Dict) {
  const text = (value: unknown) => (isDict(value) ? `${JSON.stringify(value, null, 4)}\n` : toText(value ?? ''))
  return { label: text(after_header ?? before_header), before: text(before), after: text(after ?? prepared) }
}

function joined(diffs: ReturnType<typeof diffOf>[], otherwise: string): ChangeReport['diff'] {
  if (diffs.length === 0) return undefined
  const all = (side: 'before' | 'after') => diffs.map((diff) => diff[side]).join('')
  const label = unique(diffs.map((diff) => diff.label).filter(Boolean)).join(', ') || otherwise
  return { label, before: all('before'), after: all('after') }
}

/** A preview cannot tell what a skipped module would do, nor whether one fails for want of an earlier change. */
function unlessUnknown(reply: TaskReply, name: string, context: ActionContext): TaskReply {
  const { result, error } = reply
  if (!isPreview(context.run)) return reply
  if (result.skip_reason) throw new NodemendError('unknown-value', toText(result.skip_reason))
  if (!context.check) return reply
  if (result.skipped) throw new NodemendError('unknown-value', `${name} has no check mode for this. ${HOW_TO_RUN}`)
  const fault = error ? error.code === 'task-failed' && error.message : result.failed && toText(result.msg ?? '')
  if (typeof fault !== 'string' || BAD_ARGUMENTS.test(fault) || !context.followsPreviewedChange) return reply
  throw new NodemendError('unknown-value', `${name} does not see what earlier tasks would change, and fails: ${fault}`)
}
