import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startNodemend } from '../../support/cli.ts'
import { installAgent, installAgentIn } from '../../support/installed-agent.ts'
import { startLiveHost } from '../../support/live-host.ts'
import { scratch, snapshot, writeTree } from '../../support/tree.ts'

/**
 * A folder with site.yml, an inventory and the controller's state. Each of `folders` is a host under nodemend_root;
 * `live` adds a host of that name that can run commands, for which `{{ dir }}` is the folder. With `bare`, the hosts
 * have no agent yet.
 */
export async function project(
  t,
  { tasks, handlers = [], play = {}, folders = {}, live, files = {}, hosts = {}, bare },
) {
  const dir = scratch(t, files)
  const all = { hosts: {}, vars: { dir } }
  for (const [name, tree] of Object.entries(folders)) {
    writeTree(join(dir, name), { 'var/lib/': '', 'etc/': '', ...tree })
    if (!bare) installAgentIn(join(dir, name))
    all.hosts[name] = { ansible_connection: 'local', nodemend_root: join(dir, name), ...hosts[name] }
  }
  const ssh = live && (await startLiveHost(t, dir))
  // A runtime of its own spares the upload of a whole Node.
  if (ssh) all.hosts[live] = { ...ssh.variables, nodemend_runtime: join(dir, 'node') }
  writeTree(dir, {
    node: { content: `#!/bin/sh\nexec '${process.execPath}' "$@"\n`, mode: 0o755 },
    'hosts.json': JSON.stringify({ all }),
    'ansible.cfg': '[defaults]\ninventory = hosts.json\n',
    'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, ...play, tasks, handlers }], null, 1),
  })
  const options = { cwd: dir, env: { XDG_STATE_HOME: join(dir, 'state'), HOME: dir } }
  const start = (line) => {
    // Only now, since a test may have replaced the runtime.
    if (ssh && !bare) installAgent(ssh.variables.nodemend_dir, join(dir, 'node'))
    return startNodemend([...line.split(' '), '--json'], options)
  }
  return {
    dir,
    server: ssh?.server,
    start,
    cli: (line) => start(line).ended,
    read: (path) => (existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : undefined),
    write: (entries) => writeTree(dir, entries),
    trees: () => Object.keys(folders).map((name) => snapshot(join(dir, name))),
  }
}

export function errorsOf({ events }) {
  return events.flatMap(({ error }) => error ?? [])
}

/** "host task" for each result that changed something. */
export function changesOf({ events }) {
  return events
    .filter(({ type, status, replayed }) => type === 'result' && status === 'changed' && !replayed)
    .map(({ host, task }) => `${host} ${task}`)
}

export async function untilPrinted({ child, output }, text, stream = 'stdout') {
  while (!output[stream].includes(text)) await once(child[stream], 'data')
}
