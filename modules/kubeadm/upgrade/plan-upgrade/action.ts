import { resolve } from 'node:path'
import { kindOf, listDirectory } from '#controller/files/disk.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import { compareVersions, minorOf, releaseIn } from '#lib/release.ts'
import { listSome } from '#lib/words.ts'
import { failWithoutPlan } from '../../needs-api.ts'
import { findRelease } from '../../releases/fetch-release/spec.ts'
import type { NodeStatus } from '../model.ts'
import { checkAbsent, isUnderWay, refuseManaged, stepsThrough, versionsTo } from './route.ts'
import * as specs from './spec.ts'

export const planUpgrade: Action<typeof specs.planUpgrade> = async (args, context) => {
  const { version: newest, package_repository, binaries_dir } = args
  const nodes = Object.entries(args.hosts as Record<string, { status?: NodeStatus }>).flatMap(([host, { status }]) =>
    status ? { ...status, host } : [],
  )
  if (nodes.length === 0) refuse('None of these hosts is a node', 'Check the inventory and --limit.')
  const reply = await context.call(specs.clusterStatus, {}, { cluster: true })
  if (reply.error) failWithoutPlan(reply.error)
  const cluster = reply.result.cluster!
  const strangers = nodes.filter(({ name }) => !cluster.nodes.some((node) => node.name === name))
  if (strangers.length > 0)
    refuse(
      `The cluster has no Node for ${listSome(strangers.map(({ host }) => host))}`,
      'Upgrade one cluster at a time, with --limit.',
    )
  refuseManaged(cluster, nodes, args.allow_installer)
  const latestOf = async (version: string) =>
    binaries_dir
      ? latestIn(resolve(binaries_dir), version)
      : (
          await context.readOn(nodes[0]!.host, findRelease, {
            version: version.replace('x', '0'),
            package_repository,
            newest,
          })
        ).latest
  const way = versionsTo(newest, cluster, nodes)
  const warnings = checkAbsent(newest, cluster, nodes)
  const versions = await Promise.all(way.map((each) => (each.endsWith('x') ? latestOf(each) : each)))
  const steps = stepsThrough(versions, cluster, nodes)
  const message =
    steps.map(({ version, hosts }) => `to ${version}: ${listSome(hosts)}`).join('; then ') ||
    `Every node has ${newest}.`
  return {
    result: { changed: false, steps, cluster, under_way: isUnderWay(cluster, nodes) },
    warnings: [...warnings, ...(steps.some((step) => step.control_planes.length > 0) ? (reply.warnings ?? []) : [])],
    message,
  }
}

function latestIn(folder: string, version: string): string {
  const all = kindOf(folder) === 'directory' ? listDirectory(folder).flatMap((name) => releaseIn(name) ?? []) : []
  return (
    all
      .filter((each) => minorOf(each) === minorOf(version))
      .sort(compareVersions)
      .at(-1) ??
    refuse(
      `${folder} has no folder for a ${version}, which lies on the way`,
      'Put its programs into a folder that is named after its version.',
    )
  )
}
