import type { Planner } from '#agent/api/plan.ts'
import { labelOf, type Package, type Step } from '#agent/formats/packages.ts'
import { unique } from '#lib/data.ts'
import type { ChangeOf, CommandOutcome } from '#protocol/change.ts'
import { foresee, foreseeSteps, hasPreviewedEdits, isAhead, NOT_YET_KNOWN } from '../foresight.ts'
import { command, describeSteps, listRpms, outputOf, PACKAGE_ENV as env } from '../tools.ts'
import { commandLine, findDnf, rpmFor, type Args } from './command-line.ts'
import { list } from './list.ts'
import { findRequests } from './request.ts'
import { lineFor, simulateAll, type Transaction } from './simulate.ts'
import type * as specs from './spec.ts'

const SETTINGS = ['/etc/yum.repos.d', '/etc/dnf', '/etc/dnf/vars', '/etc/yum.conf']
const PREVIEWED = 'Check mode: No changes made, but would have if not in check mode'

export const dnfRefresh: Planner<typeof specs.dnfRefresh> = (args, host) => ({
  changes: [
    ['clean', 'expire-cache'],
    ['makecache', '-y'],
  ].map((words) => command(commandLine(args, host, words), { undo: 'nothing', ...foresee(host, { refreshed: true }) })),
  result: { changed: false, msg: 'Cache updated', results: [], rc: 0 },
})

export const dnf: Planner<typeof specs.dnf> = async (args, host) => {
  if (args.list) return { result: { msg: '', results: await list(args, host, args.list) } }
  const installed = await listRpms(host, rpmFor(args))
  const { requests, notes } = await findRequests(args, host, installed)
  const { transactions, warnings } = await simulateAll(args, host, requests)

  // dnf reads signed metadata only after it has been told to accept the key, which a simulation never does.
  const asksForKey = transactions.some(({ output }) => /Importing (?:GPG|OpenPGP) key/.test(output?.stderr ?? ''))
  if (asksForKey && !args.refreshed) return { result: { needsRefresh: true } }
  const refused = transactions.find(({ isRefused }) => isRefused)
  const { program } = findDnf(args, host)
  if (refused && !args.stale && !isAhead(host, SETTINGS)) return { result: failureOf(program, refused.output!) }

  const due = transactions.filter((one) => one.steps.length > 0 || one.isRefused)
  const steps = due.flatMap((one) => one.steps)
  const isGuess = Boolean(refused) || due.some(({ output }) => !output)
  const changes = due.map((one) =>
    command([...lineFor(args, host, one), '-y'], {
      anyStatus: true,
      why: describeSteps(one.steps),
      ...undoOf(args, one),
      ...foreseeSteps(host, 'rpms', args.download_only ? [] : steps, isGuess),
    }),
  )
  // A repository that the preview has added may bring a higher version.
  const mayBeOutdated =
    due.length === 0 && requests.some(({ verb }) => verb === 'upgrade') && hasPreviewedEdits(host, SETTINGS)
  const skipped = args.skip_broken ? transactions.flatMap(({ output }) => (output ? unavailable(output) : [])) : []
  const results = unique([...notes, ...skipped, ...resultsOf(args, steps, installed)])
  return {
    changes,
    warnings,
    unknown: refused || mayBeOutdated ? NOT_YET_KNOWN : undefined,
    result: (outcomes) => {
      const failed = (outcomes as (CommandOutcome | undefined)[]).find((outcome) => outcome?.rc)
      if (failed) return failureOf(program, failed)
      const msg = due.length === 0 ? 'Nothing to do' : outcomes[0] ? '' : PREVIEWED
      return { msg, rc: 0, results, ...outputOf(program, outcomes[0]) }
    },
  }
}

function failureOf(program: string, outcome: CommandOutcome) {
  return { results: [], failures: unavailable(outcome), ...outputOf(program, outcome) }
}

function unavailable({ stdout, stderr }: CommandOutcome): string[] {
  const names = [...`${stdout}\n${stderr}`.matchAll(/^No match for argument: (.+)/gm)]
  return names.map(([, name]) => `No package ${name} available.`)
}

/** In Ansible's words, where an upgrade is an installation and a removal. */
function resultsOf(args: Args, steps: Step[], installed: Package[]): string[] {
  const replaced = steps.filter(({ action }) => action === 'upgrade' || action === 'downgrade')
  const gone = installed.filter(({ name, arch }) => replaced.some((step) => step.name === name && step.arch === arch))
  return [
    ...steps
      .filter(({ action }) => action !== 'remove')
      .map((step) => `${args.download_only ? 'Downloaded' : 'Installed'}: ${labelOf(step)}`),
    ...[...steps.filter(({ action }) => action === 'remove'), ...gone].map((found) => `Removed: ${labelOf(found)}`),
  ]
}

/** Only new packages can be taken back. Unlike dnf, rpm refuses if something has come to depend on them. */
function undoOf(args: Args, { steps, operands }: Transaction): Pick<ChangeOf<'command'>, 'undo' | 'inEffect'> {
  if (args.download_only) return { undo: 'nothing' }
  // dnf would go on counting a group as installed.
  const hasGroup = operands.some(({ word }) => word.startsWith('@'))
  if (hasGroup || steps.length === 0 || steps.some(({ action }) => action !== 'install')) return {}
  const rpm = (option: string) => [...rpmFor(args), option, ...steps.map(labelOf)]
  return { undo: { argv: rpm('--erase'), env }, inEffect: rpm('--query') }
}
