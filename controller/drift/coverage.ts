import { didYouMean } from '../../protocol/suggest.ts'
import type { Outcome } from '../events.ts'
import { strayTags } from '../playbook/tags.ts'
import type { RunSettings } from '../run/options.ts'
import { keyOf } from './issues.ts'
import type { Issue, Survey } from './model.ts'

// A check that compared nothing has not found the hosts in sync.

/** These hold no host against anything. */
const PREPARING = ['setup', 'include', 'include_vars', 'set_fact', 'add_host', 'group_by', 'pause', 'confirm', 'meta']

export function compares({ module, status, unknown }: Outcome): boolean {
  if (module === 'debug' || PREPARING.includes(module)) return false
  // A `fail` whose condition is false has found nothing amiss.
  return status !== 'skipped' || unknown !== undefined || module === 'fail'
}

/** Whether it may belong to a playbook that is meant only to print. */
export function onlyPrints({ module, status }: Outcome): boolean {
  return status === 'ok' && (module === 'debug' || PREPARING.includes(module))
}

/** The playbooks' surveys, with an issue if a tag is in none of them, or if none of them compared anything. */
export function withBlindSpots(surveys: Survey[], { tags, skipTags }: RunSettings): Survey[] {
  const played = surveys.filter((survey) => survey.tags)
  const known = played.flatMap((survey) => survey.tags!)
  const strays = strayTags(tags, known)
  const hint =
    tags.length + skipTags.length > 0
      ? 'Check --tags and --skip-tags. An include hands its tags down only with `apply`.'
      : 'See with -v why its tasks were skipped.'
  const isIdle = played.every(({ checks, partial }) => checks[0]!.hosts.length === 0 && !partial)
  const words = [
    ...strays.map((tag) => ({ title: `no task has the tag \`${tag}\``, hint: didYouMean(tag, known) ?? hint })),
    ...(isIdle && strays.length === 0 ? [{ title: 'no task compared anything', hint }] : []),
  ]
  if (words.length === 0) return surveys
  return surveys.map((survey) => {
    if (!survey.tags) return survey
    const { name: check, hosts: compared } = survey.checks[0]!
    const hosts = [...compared, ...(survey.uncompared ?? []).flatMap((gap) => gap.hosts)]
    const doubts = hosts.flatMap((host) =>
      words.map((each): Issue => ({ key: keyOf(host, check, each.title), kind: 'unknown', host, check, ...each })),
    )
    const issues = doubts.map((doubt) => ({ ...doubt, blinding: !compared.includes(doubt.host) }))
    return { ...survey, issues: [...survey.issues, ...issues], uncompared: [] }
  })
}
