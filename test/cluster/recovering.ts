// What the tests of restore-etcd, recover-etcd-quorum and replace-etcd-member share.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { load } from 'js-yaml'
import { addressOf, inLab, inventory, kubectl, nodemend, on, tryOn, until } from '../lab/lab.ts'

export const DATA = '/var/lib/etcd'
const WRITER = fileURLToPath(new URL('fixtures/writer.js', import.meta.url))
const ETCD_ACCESS = `if [ -f /etc/etcd.env ]; then set -a; . /etc/etcd.env; else p=/etc/kubernetes/pki/etcd
export ETCDCTL_CACERT=$p/ca.crt ETCDCTL_CERT=$p/server.crt ETCDCTL_KEY=$p/server.key ETCDCTL_ENDPOINTS=https://127.0.0.1:2379; fi;`

/** `text` is all that the operator reads. */
export async function run(playbook: string, ...flags: string[]) {
  const ended = await nodemend(['run', playbook, ...(flags.includes('-i') ? [] : ['-i', inventory]), '--yes', ...flags])
  return { status: ended.status, text: ended.stdout + ended.stderr }
}

export async function succeed(t, playbook: string, ...flags: string[]): Promise<string> {
  const { status, text } = await run(playbook, ...flags)
  if (process.env.SHOW) console.error(text)
  if (status !== 0) throw new Error(`${playbook} ended with status ${status}\n${text}`)
  t.pass(`${playbook} succeeds`)
  return text
}

/** Gives the archive's path. */
export async function backUp(t, ...flags: string[]): Promise<string> {
  return /saved (\S+)/.exec(await succeed(t, 'backup-etcd', ...flags))[1]
}

export function etcdctl(host: string, words: string): Promise<string> {
  return on(host, `${ETCD_ACCESS} etcdctl ${words}`)
}

/** For what etcdctl has no command for. */
export function callEtcd(host: string, path: string, body: object): Promise<string> {
  const tls = '--cacert $ETCDCTL_CACERT --cert $ETCDCTL_CERT --key $ETCDCTL_KEY'
  return on(host, `${ETCD_ACCESS} curl -fsS ${tls} $ETCDCTL_ENDPOINTS/v3/${path} -d @-`, {
    input: JSON.stringify(body),
  })
}

/** `NAME ID` of each voter that has started. */
export async function votersOn(host: string): Promise<string[]> {
  const rows = (await etcdctl(host, 'member list')).split('\n').map((row) => row.split(', '))
  return rows
    .map(
      ([id, state, name, , , learner]) => `${name} ${id}${state === 'started' && learner === 'false' ? '' : ' unfit'}`,
    )
    .sort()
}

/** Every member is a voter, has the same data and has no flag that forces a cluster, and every API server serves. */
export async function assertWhole(t, planes: string[]): Promise<void> {
  const members = await votersOn(planes[0])
  t.same(
    [members.length, members.filter((each) => each.endsWith('unfit'))],
    [planes.length, []],
    'every member is a voter',
  )
  const [{ Status }] = JSON.parse(await etcdctl(planes[0], 'endpoint status -w json'))
  const hashOn = async (host) => (await etcdctl(host, `endpoint hashkv --rev ${Status.header.revision}`)).split(', ')[1]
  t.equal(new Set(await until(() => Promise.all(planes.map(hashOn)))).size, 1, 'all have the same data')
  for (const host of planes) {
    const left =
      'grep -rils force.new.cluster /etc/kubernetes/manifests /etc/etcd.env; ls -A /etc/kubernetes/manifests | grep stopped'
    t.equal((await tryOn(host, left)).stdout, '', `nothing is forced or held on ${host}`)
    t.equal(await until(() => on(host, 'curl -fsk https://127.0.0.1:6443/readyz')), 'ok')
  }
}

/** It writes through this host's API server until it is stopped, which gives every write that was acknowledged. */
export async function startWriter(host: string, prefix: string) {
  const { clusters, users } = load(await on(host, 'cat /etc/kubernetes/admin.conf'))
  const pem = (data) => Buffer.from(data, 'base64').toString()
  const [ca, { user }] = [pem(clusters[0].cluster['certificate-authority-data']), users[0]]
  const CREDENTIALS = JSON.stringify({
    ca,
    cert: pem(user['client-certificate-data']),
    key: pem(user['client-key-data']),
  })
  const [command, ...rest] = [...inLab, process.execPath, WRITER, `https://${await addressOf(host)}:6443`, prefix]
  const child = spawn(command, rest, {
    env: { PATH: process.env.PATH, CREDENTIALS },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  process.on('exit', () => child.kill())
  let output = ''
  child.stdout.setEncoding('utf8').on('data', (text) => (output += text))
  const acknowledged = () => output.split('\n').slice(0, -1)
  return {
    async write(amount: number) {
      const before = acknowledged().length
      await until(() => acknowledged().length >= before + amount)
    },
    async stop() {
      child.kill()
      await once(child, 'close')
      return acknowledged().sort()
    },
  }
}

/** Makes a few writes, and gives their names. */
export async function write(host: string, prefix: string): Promise<string[]> {
  const writer = await startWriter(host, prefix)
  await writer.write(10)
  await writer.stop()
  return written(prefix)
}

export async function written(prefix: string): Promise<string[]> {
  const names = await until(async () => [await kubectl('get', 'configmaps', '-l', `writer=${prefix}`, '-o', 'name')])
  return (names[0].match(/(?<=\/).+/g) ?? []).sort()
}

/** Kills the member as a power cut would, and keeps it down until `letStart`. */
export async function cutPower(host: string): Promise<void> {
  await on(
    host,
    `pkill -KILL -x etcd; if [ -f /etc/etcd.env ]; then systemctl stop etcd; else systemctl stop kubelet; pkill -KILL -x etcd; fi; true`,
  )
}

export async function letStart(host: string): Promise<void> {
  await on(
    host,
    'if [ -f /etc/etcd.env ]; then systemctl start --no-block etcd; else pkill -KILL kube-apiserver; systemctl start kubelet; fi',
  )
}

export const DAMAGE = {
  wiped: `rm -r ${DATA}/member`,
  log: `for f in ${DATA}/member/wal/*.wal; do head -c 2000 /dev/urandom | dd of=$f bs=1 seek=3000 conv=notrunc status=none; done`,
  database: `dd if=/dev/urandom of=${DATA}/member/snap/db bs=4096 seek=2 count=400 conv=notrunc status=none`,
}

export async function destroy(host: string, damage: keyof typeof DAMAGE): Promise<void> {
  await on(host, `pkill -STOP -x etcd; ${DAMAGE[damage]}; pkill -KILL -x etcd; true`)
}

/** Whether some folder on one of these hosts still has the key, whatever a run was doing. */
export async function isOnDisk(hosts: string[], name: string): Promise<boolean> {
  const found = await Promise.all(hosts.map((host) => tryOn(host, `grep -rqsF /default/${name} ${DATA}/member*`)))
  return found.some(({ status }) => status === 0)
}
