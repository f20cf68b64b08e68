import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { nodemend } from '../../support/cli.ts'
import { installAgentIn } from '../../support/installed-agent.ts'
import { writeSampleCluster } from '../../support/sample-cluster.ts'
import { scratch, snapshot, writeTree } from '../../support/tree.ts'

/** A cluster of folders, and the means to run playbooks on it. `hosts` gives each one's inventory variables. */
export function sample(t, options) {
  const dir = scratch(t)
  return clusterIn(dir, writeSampleCluster(dir, options))
}

/** The same for hosts whose files are given, as those of sample-layouts.ts are. */
export function sampleOf(t, trees) {
  const dir = scratch(t)
  for (const [name, files] of Object.entries(trees)) writeTree(join(dir, name), { '/var/lib/': '', ...files })
  return clusterIn(dir, Object.fromEntries(Object.keys(trees).map((name) => [name, join(dir, name)])))
}

function clusterIn(dir, roots) {
  Object.values(roots).forEach(installAgentIn)
  return {
    roots,
    read: (host, path) => readFileSync(join(roots[host], path), 'utf8'),
    state: () => Object.values(roots).map((root) => snapshot(root)),
    async run(playbook, hosts = {}, ...args) {
      const lines = Object.entries(roots).map(
        ([name, root]) => `${name} ansible_connection=local nodemend_root=${root} ${hosts[name] ?? ''}`,
      )
      writeFileSync(join(dir, 'hosts.ini'), lines.join('\n'))
      const ended = await nodemend(['run', playbook, '-i', join(dir, 'hosts.ini'), '--yes', '--json', ...args])
      const changed = ended.events
        .filter(({ status }) => status === 'changed')
        .map(({ host, task }) => `${host}: ${task}`)
      const warnings = ended.events.flatMap(({ type, message }) => (type === 'warning' ? message : []))
      return { ...ended, changed, warnings, errors: ended.events.flatMap(({ error }) => error?.message ?? []) }
    },
  }
}
