// Finds the hosts that a backup can come from.
import * as z from 'zod/mini'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { groupBy, unique } from '#lib/data.ts'
import { isLostHost, NodemendError, refuse } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { listSome } from '#lib/words.ts'
import * as specs from './spec.ts'

export interface Source extends specs.Member {
  host: string
  cluster: string
}

const amount = z.int().check(z.nonnegative())
/** The cluster's id becomes part of a file's name. */
const SURVEY: z.ZodMiniType<specs.Survey | undefined> = z.optional(
  z.object({
    cluster: z.string().check(z.regex(/^[\da-f]{8}$/)),
    problems: z.array(z.string()),
    members: z.array(
      z.object({
        url: z.optional(z.string()),
        id: z.string(),
        etcdCluster: z.string(),
        voters: amount,
        revision: amount,
        appliedIndex: amount,
        size: amount,
      }),
    ),
  }),
)

/** At least one, and the freshest first. A host that does not answer is passed over. */
export async function findSources(context: ActionContext): Promise<{ sources: Source[]; warnings: string[] }> {
  const hosts = context.hostTask.block.batch.hosts.map(({ name }) => name)
  const answers = new Map<string, specs.Survey | NodemendError | undefined>()
  await inParallel(hosts, context.run.settings.forks, async (host) => void answers.set(host, await ask(context, host)))
  context.signal.throwIfAborted()
  const surveys = hosts.flatMap((host) => {
    const answer = answers.get(host)
    return answer && !(answer instanceof Error) ? { host, ...answer } : []
  })
  const errors = hosts.flatMap((host) => {
    const error = answers.get(host)
    return error instanceof Error ? { host, error } : []
  })
  const problems = [
    ...surveys.flatMap(({ host, problems: own }) => own.map((problem) => `${host}: ${problem}`)),
    ...errors.map(({ host, error }) => `${host}: ${error.message}`),
  ]
  refuseSeveralClusters(surveys)
  // Within one etcd both numbers grow together. Across a restore, only the revision does.
  const sources = surveys
    .flatMap(({ host, cluster, members }) => members.map((member) => ({ ...member, host, cluster })))
    .sort((a, b) => b.revision - a.revision || b.appliedIndex - a.appliedIndex)
  if (sources.length === 0) throw noSource(problems, surveys.length === 0 ? errors[0]?.error : undefined)
  return { sources, warnings: warningsAbout(sources, problems) }
}

async function ask(context: ActionContext, host: string): Promise<specs.Survey | NodemendError | undefined> {
  try {
    const parsed = z.safeParse(SURVEY, (await context.readOn(host, specs.surveyForBackup, {})).survey)
    return parsed.success ? parsed.data : new NodemendError('protocol', 'the agent sent a reply of the wrong shape')
  } catch (error) {
    if (error instanceof NodemendError) return error
    throw error
  }
}

function refuseSeveralClusters(surveys: { host: string; cluster: string }[]): void {
  const clusters = groupBy(surveys, ({ cluster }) => cluster)
  if (clusters.length < 2) return
  const each = clusters.map((same) => `${same[0]!.cluster} on ${listSome(same.map(({ host }) => host))}`)
  refuse(`These hosts belong to different clusters: ${each.join('; ')}`, 'Back up one at a time, with --limit.')
}

/** `first` is the first host's error, if no control plane has answered at all. */
function noSource(problems: string[], first: NodemendError | undefined): NodemendError {
  if (problems.length === 0) {
    const hint =
      'Add a control plane to the inventory and to --limit. A backup needs its files, also where etcd has hosts of its own.'
    return new NodemendError('refused', 'None of these hosts is a running control plane', { hint })
  }
  const message = `No member of etcd can be backed up. ${listSome(problems, 10)}`
  const hint = first?.hint ?? 'The earlier backups are untouched. Run `nodemend doctor` to find the cause.'
  return new NodemendError(first && !isLostHost(first) ? first.code : 'refused', message, { hint })
}

/** A dead worker is no news to a backup. A member that is missing may be fresher than the one that was taken. */
function warningsAbout(sources: Source[], problems: string[]): string[] {
  const { etcdCluster, voters, host } = sources[0]!
  const own = sources.filter((source) => source.etcdCluster === etcdCluster)
  const found = unique(own.map(({ id }) => id)).length
  const strangers = unique(sources.filter((source) => !own.includes(source)).map((source) => source.host))
  return [
    ...(found < voters && problems.length > 0
      ? [`only ${found} of etcd's ${voters} voters could be asked. ${listSome(problems, 10)}`]
      : []),
    ...(strangers.length > 0
      ? [`${listSome(strangers)} and ${host} are in different etcd clusters. Run \`nodemend doctor\`.`]
      : []),
  ]
}
