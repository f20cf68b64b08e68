// compact-etcd on three members whose quota is really exceeded.
import { inventory, kubectl, nodemend, on, spoilLab, until } from '../lab/lab.ts'
import { doctor, ETCDCTL } from './doctoring.ts'
import { faultyRuntime, strikeUntilDone } from './striking.ts'

const MIB = 2 ** 20
const PLANES = ['cp1', 'cp2', 'cp3']
const WIDGETS = '/registry/example.com/widgets/default'
const MANIFESTS = '/etc/kubernetes/manifests'
const RUN = ['run', 'compact-etcd', '-i', inventory, '--yes']

/** Edits a manifest without leaving a draft where kubelet looks. */
const addFlag = (name, flag) =>
  `sed '/^    - ${name}$/a\\    - ${flag}' ${MANIFESTS}/${name}.yaml > /root/edited && mv /root/edited ${MANIFESTS}/${name}.yaml`

const LAYOUTS = {
  ha: { etcdctl: ETCDCTL, setQuota: (bytes) => addFlag('etcd', `--quota-backend-bytes=${bytes}`) },
  spray: {
    etcdctl: 'export $(grep ^ETCDCTL_ /etc/etcd.env); etcdctl',
    setQuota: (bytes) => `echo ETCD_QUOTA_BACKEND_BYTES=${bytes} >> /etc/etcd.env; systemctl restart --no-block etcd`,
  },
}

export async function compactsEtcd(t, kind: keyof typeof LAYOUTS) {
  spoilLab()
  const { etcdctl, setQuota } = LAYOUTS[kind]
  const ask = (args) => on('cp1', `${etcdctl} ${args}`)
  const fill = (from, to) =>
    on(
      'cp1',
      `for n in $(seq ${from} ${to}); do head -c ${MIB} /dev/zero | tr '\\0' x | (${etcdctl} put ${WIDGETS}/w$n) || break; done; true`,
    )
  const sizes = async () =>
    JSON.parse(await ask('endpoint status --cluster -w json')).map(({ Status }) => Status.dbSize)
  const isAlarmed = async () => /NOSPACE/.test(await ask('alarm list'))
  const write = (name) => until(() => kubectl('--request-timeout=5s', 'create', 'configmap', name))
  const runsWith = (host, pattern) =>
    on(
      host,
      `cat /proc/$(pidof etcd)/cmdline /proc/$(pidof etcd)/environ | grep -aciE 'quota.backend.bytes=${pattern}'`,
    )

  // The old API server would sit on its watches for half a minute.
  await on(
    'cp1',
    `old=$(pidof kube-apiserver); ${addFlag('kube-apiserver', '--etcd-compaction-interval=3s')}; kill -KILL $old`,
  )
  await fill(10, 49)
  await until(() => on('cp1', 'grep -ac compaction-interval /proc/$(pidof kube-apiserver)/cmdline'))
  await write('before')
  await Promise.all(PLANES.map((host) => on(host, setQuota(32 * MIB))))
  await until(() => Promise.all(PLANES.map((host) => runsWith(host, 32 * MIB))))
  await until(isAlarmed)

  await t.test('doctor names the repair', async (t) => {
    const seen = await doctor('--only', 'etcd-members')
    t.match(seen.find('etcd-members', /NOSPACE/).fix, /^nodemend run compact-etcd -i \S+$/)
  })

  await t.test('data that does not fit is named, and the alarm stays', async (t) => {
    const { status, stdout, stderr } = await nodemend(RUN)
    t.comment(stdout + stderr)
    t.equal(status, 1)
    t.match(stdout + stderr, /no room for writes.*40 widgets.example.com \(about 40 MiB\)/s)
    t.ok(await isAlarmed())
    t.match(await Promise.all(PLANES.map((host) => on(host, 'ls /var/lib/nodemend/etcd; true'))).then(String), /\.db/)
  })

  await t.test('after objects are deleted, it makes room', async (t) => {
    await ask(`del ${WIDGETS}/w20 ${WIDGETS}/w50`)
    const leader = JSON.parse(await ask('endpoint status --cluster -w json')).find(
      ({ Status }) => Status.leader === Status.header.member_id,
    )
    const started = Date.now()
    const { status, events, summary } = await run()
    t.comment(`it took ${(Date.now() - started) / 1000} s`)
    t.equal(status, 0, summary)
    const defragmented = events.filter(({ changes }) => changes?.some(({ kind }) => kind === 'etcd-defragment'))
    t.same(defragmented.map(({ host }) => host).sort(), PLANES)
    t.equal(defragmented.at(-1).host, `cp${/(\d):2379/.exec(leader.Endpoint)[1]}`, 'the leader is last')
    t.ok(Math.max(...(await sizes())) < 20 * MIB, 'every database has shrunk')
    await write('after')
    t.same((await run()).changed, [], 'a second run changes nothing')

    const { revision } = JSON.parse(await ask('get none -w json')).header
    const isCompacted = () => ask(`get none --rev ${revision} 2>&1 | grep 'has been compacted'`)
    t.ok(await until(isCompacted, 60), "the API server's compactor goes on")
  })

  await t.test('it raises the quota, however often it is killed', async (t) => {
    await fill(50, 99)
    await until(isAlarmed)
    const kept = await ask(`get ${WIDGETS} --prefix --keys-only`)
    const args = ['-e', 'quota_bytes=128MiB']
    const command = [...RUN, '--json', ...args, ...(await faultyRuntime([...PLANES, 'w1']))]
    await strikeUntilDone(t, command, { hosts: PLANES, strikes: 3, fatal: true })
    t.notOk(await isAlarmed())
    for (const host of PLANES) t.ok(await runsWith(host, 128 * MIB), `${host} runs with the new quota`)
    t.equal(await ask(`get ${WIDGETS} --prefix --keys-only`), kept, 'no object is lost')
    await write('raised')
    const config = await kubectl('-n', 'kube-system', 'get', 'configmap', 'kubeadm-config', '-o', 'yaml')
    t.equal(config.includes(`"${128 * MIB}"`), kind === 'ha', 'kubeadm-config has the quota of a stacked etcd')
    // A write beside these large values copies their pages, so a second run may rightly find more room to gain.
    const shrinking = ['etcd_backup', 'etcd_compact', 'etcd_defragment']
    const again = (await run(...args)).changed.filter(({ module, error }) => error || !shrinking.includes(module))
    t.same(again, [], 'a second run leaves the quota alone')
  })
}

async function run(...args: string[]) {
  const { status, events } = await nodemend([...RUN, '--json', ...args])
  const changed = events.filter((event) => event.status === 'changed' || event.error)
  return { status, events, changed, summary: JSON.stringify(events.filter(({ error }) => error)) }
}
