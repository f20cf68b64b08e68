// The kinds of change that need a running cluster.
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { controllerEnv, ensureLab, inLab, inventory, kubectl, on, spoilLab, until } from '../../lab/lab.ts'
import { fieldsOfEvents, folderHosts, HERE, INVENTORY, RESET_IN_THE_LAB, type Workplace } from '../releases.ts'
import { expecting, playbooks, type Recorder } from './recorder.ts'

const RUNS = ['restarts', 'objects', 'commands', 'removal']
/** Events that a host which is only a folder never brings about. */
const LIVE_EVENTS = ['output', 'released']
const STATE = 'var/lib/nodemend'

/** Only a join creates objects in the API. */
export async function recordRejoin(release: Recorder): Promise<void> {
  const hosts = Object.keys(await ensureLab('single', { fresh: true }))
  const user = labUser(release)
  const args = ['reset-and-rejoin', ...INVENTORY, '--json', '--yes', '--limit', 'w1', '-e', RESET_IN_THE_LAB]
  const runs = { rejoin: (await expecting(0, user.run('run', ...args))).events[0].run }
  release.write('stored/rejoin', { runs, files: await packWithHosts(release, user, hosts) })
}

/** It takes three control planes to remove an etcd member. */
export async function recordCluster(release: Recorder): Promise<void> {
  const hosts = Object.keys(await ensureLab('ha', { fresh: true }))
  spoilLab()
  const user = labUser(release, playbooks(...RUNS))
  const run = (name: string, ...args: string[]) =>
    expecting(0, user.run('run', `${HERE}/${name}.yml`, ...INVENTORY, '--json', ...args))

  await until(() => kubectl('get', 'serviceaccount', 'default'))
  const onW1 = JSON.stringify({ spec: { nodeName: 'w1', terminationGracePeriodSeconds: 0 } })
  await kubectl('run', 'guest', '--image=lab.local/busybox:1', `--overrides=${onW1}`, '--', 'sleep', '999')
  await on('cp3', 'mkdir -p /var/lib/kubelet/plugins/volume && mount --bind /srv /var/lib/kubelet/plugins/volume')
  const kubeProxy = ['-l', 'k8s-app=kube-proxy', '--field-selector=spec.nodeName=w1']
  const uid = await kubectl('-n', 'kube-system', 'get', 'pods', ...kubeProxy, '-o', 'jsonpath={..metadata.uid}')
  const ended = {
    restarts: await run('restarts', '-e', `kube_proxy_uid=${uid}`),
    objects: await run('objects'),
    commands: await run('commands', '-v'),
    removal: await run('removal'),
  }

  release.write('stored/cluster', {
    runs: Object.fromEntries(RUNS.map((name) => [name, ended[name].events[0].run])),
    liveFields: fieldsOfEvents(ended.commands.events.filter(({ type }) => LIVE_EVENTS.includes(type))),
    files: await packWithHosts(release, user, hosts),
  })
}

function labUser(release: Recorder, files = {}): Workplace {
  const setting = { prefix: inLab, env: { XDG_CACHE_HOME: controllerEnv.XDG_CACHE_HOME } }
  return release.workplace({ ...files, 'hosts.ini': readFileSync(inventory, 'utf8') }, setting)
}

/** The hosts become folders that hold what the user's runs have stored there. */
async function packWithHosts(release: Recorder, user: Workplace, hosts: string[]) {
  for (const host of hosts) await bringState(host, user)
  user.write({ 'hosts.ini': folderHosts(...hosts) })
  rmSync(join(user.dir, 'state/nodemend/host-keys'), { recursive: true })
  return release.pack(user)
}

/** An etcd copy and what a reset saves are full of keys. Of the first only the name is kept, and of the second the note. */
async function bringState(host: string, user: Workplace): Promise<void> {
  user.write({ [`${host}/${STATE}/`]: '' })
  const listed = await on(host, `cd / && find ${STATE} -type f 2>/dev/null; true`)
  for (const path of listed.split('\n')) {
    const keep = (content: Buffer | string) => user.write({ [`${host}/${path}`]: { content, mode: 0o600 } })
    const name = path.slice(STATE.length + 1)
    if (name.startsWith('etcd/')) keep('in place of the data\n')
    else if (/^runs\/[^/]+\/(?:journal\.jsonl|finished)$|\.json$/.test(name))
      keep(Buffer.from(await on(host, `base64 /${path}`), 'base64'))
  }
}
