// One fault that the lab cannot have: a bundle of the healthy lab gets the facts that the fault would give.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { readBundle, writeBundle } from '#controller/doctor/bundle.ts'
import { doctor } from '../cluster/doctoring.ts'
import { scratch } from '../lab/lab.ts'
import { nodemend } from '../support/cli.ts'
import { judge } from './judge.ts'
import { healthyLab } from './on-lab.ts'

export const HEALTHY = fileURLToPath(new URL('healthy.tar.gz', import.meta.url))

/** Without the hosts' files and logs, which only people read. */
export async function recordHealthyLab(): Promise<void> {
  await healthyLab('single')
  await doctor('--bundle', HEALTHY)
  writeBundle(HEALTHY, { ...readBundle(HEALTHY), files: [] })
}

export function bundleWith(parts) {
  const bundle = readBundle(HEALTHY)
  for (const [host, facts] of parts.flatMap((part) => Object.entries(part.facts))) {
    const node = bundle.recording.nodes.find((each) => each.host === host)
    for (const [path, value] of Object.entries(facts)) {
      const keys = path.split('.')
      keys.slice(0, -1).reduce((parent, key) => parent[key], node)[keys.at(-1)] = value
    }
  }
  return bundle
}

export async function tryOnBundle({ parts }, { log }) {
  const path = join(scratch, 'fault.tar.gz')
  writeBundle(path, bundleWith(parts))
  const { events, stderr } = await nodemend(['doctor', '--from', path, '--json'])
  log(stderr + (await nodemend(['doctor', '--from', path])).stdout)
  const findings = events.filter(({ type }) => type === 'finding')
  return { ...judge(parts, findings), seconds: (events.at(-1).milliseconds ?? 0) / 1000 }
}
