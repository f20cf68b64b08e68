import t from 'tap'
import { setEtcdFlags } from '#agent/kubeadm/etcd-flags.ts'
import { liveKeys } from '#agent/kubeadm/etcd-keys.ts'
import { hostWith } from './fake-cluster.ts'

const MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'
const UNIT = '/etc/systemd/system/etcd.service'
const PEERS = 'https://10.0.0.1:2380'
const TWO = `a=${PEERS},b=https://10.0.0.2:2380`

const pod = (rest) => `kind: Pod\nmetadata:\n  name: etcd\nspec:\n  containers:\n  - name: etcd\n${rest}`
const unit = (rest) => `[Service]\n${rest}\nRestart=always\n`
const KUBEADM = pod(
  `    command:\n    - etcd\n    # ours\n    - --initial-cluster=OLD # one\n    - --name=a\n    image: etcd\n`,
)
const VARIABLES = `# member\nETCD_INITIAL_CLUSTER=OLD\nETCD_INITIAL_ADVERTISE_PEER_URLS=${PEERS}`

/** In each, the first file has the settings. `added` is what a new flag puts there. */
const LAYOUTS = {
  "kubeadm's manifest": [{ [MANIFEST]: KUBEADM }, '\n    - --force-new-cluster=true'],
  'a manifest that is held stopped': [
    { '/etc/kubernetes/manifests/.stopped.etcd.yaml': KUBEADM },
    '\n    - --force-new-cluster=true',
  ],
  'args with separate values': [
    { [MANIFEST]: pod('    command: [etcd]\n    args:\n    - --initial-cluster\n    - OLD') },
    '\n    - --force-new-cluster=true',
  ],
  "kubespray's file, without a final line break": [
    { '/etc/etcd.env': VARIABLES, [UNIT]: unit('EnvironmentFile=-/etc/etcd.env\nExecStart=/usr/local/bin/etcd') },
    '\nETCD_FORCE_NEW_CLUSTER=true',
  ],
  'variables behind a shell': [
    {
      '/etc/etcd/etcd.conf': `${VARIABLES}\n`,
      [UNIT]: unit('EnvironmentFile=/etc/etcd/etcd.conf\nExecStart=/bin/bash -c "GOMAXPROCS=2 /usr/bin/etcd"'),
    },
    '\nETCD_FORCE_NEW_CLUSTER=true',
  ],
  'ExecStart on several lines': [
    {
      [UNIT]: unit(
        `ExecStart=/usr/bin/etcd \\\n  --initial-cluster OLD \\\n  --initial-advertise-peer-urls=${PEERS}\n# end`,
      ),
    },
    ' \\\n  --force-new-cluster=true',
  ],
  'Environment= in a drop-in': [
    {
      [`${UNIT}.d/member.conf`]: unit(
        `Environment="ETCD_INITIAL_CLUSTER=OLD" ETCD_INITIAL_ADVERTISE_PEER_URLS=${PEERS}`,
      ),
      [UNIT]: unit('ExecStart=/usr/bin/etcd --name=a'),
    },
    '\nEnvironment="ETCD_FORCE_NEW_CLUSTER=true"',
  ],
  "Debian's DAEMON_ARGS": [
    {
      '/etc/default/etcd': `DAEMON_ARGS="--initial-cluster=OLD --initial-advertise-peer-urls=${PEERS}"\n`,
      [UNIT]: unit('Environment=ETCD_NAME=a\nEnvironmentFile=-/etc/default/%p\nExecStart=/usr/bin/etcd $DAEMON_ARGS'),
    },
    ' --force-new-cluster=true',
  ],
  'a --config-file': [
    {
      '/etc/etcd.yml': `initial-cluster: OLD # one\ninitial-advertise-peer-urls: ${PEERS}\n`,
      [UNIT]: unit('Environment=ETCD_NAME=ignored\nExecStart=/usr/bin/etcd --config-file /etc/etcd.yml'),
    },
    '\nforce-new-cluster: true',
  ],
}

async function written(t, files, wanted) {
  const changes = setEtcdFlags(await hostWith(t, files), wanted)
  return Object.fromEntries(changes.map(({ path, content }) => [path, content]))
}

for (const [name, [files, added]] of Object.entries(LAYOUTS)) {
  t.test(`etcd's flags are edited in ${name}`, async (t) => {
    const [[path, text]] = Object.entries(files)
    t.strictSame(await written(t, files, { 'initial-cluster': 'OLD', 'force-new-cluster': undefined }), {})
    t.strictSame(await written(t, files, { 'initial-cluster': TWO }), { [path]: text.replace('OLD', TWO) })

    const forced = await written(t, files, { 'force-new-cluster': 'true' })
    t.strictSame(Object.keys(forced), [path])
    t.match(forced[path], added)
    t.equal(forced[path].replace(added, ''), text)
    t.strictSame(await written(t, { ...files, ...forced }, { 'force-new-cluster': undefined }), { [path]: text })

    const both = await written(t, files, { 'force-new-cluster': 'true', 'initial-cluster': TWO })
    t.strictSame(both, { [path]: forced[path].replace('OLD', TWO) })
  })
}

t.test('a flag is removed from every place that has it', async (t) => {
  const start = 'EnvironmentFile=/etc/etcd.env\nExecStart=/usr/bin/etcd'
  const files = {
    '/etc/etcd.env': `ETCD_FORCE_NEW_CLUSTER=true\n${VARIABLES}`,
    [UNIT]: unit(`Environment=ETCD_FORCE_NEW_CLUSTER=true\n${start} --force-new-cluster \\\n# why\n  --name=a`),
  }
  t.strictSame(await written(t, files, { 'force-new-cluster': undefined }), {
    '/etc/etcd.env': VARIABLES,
    [UNIT]: unit(`${start} \\\n# why\n  --name=a`),
  })
})

t.test('an edit that cannot be proven is refused', async (t) => {
  const wanted = { 'initial-cluster': TWO }
  const script = `etcd --initial-cluster=OLD --initial-advertise-peer-urls=${PEERS}`
  const unsafe = /etcd's --initial-cluster cannot be set safely in \/etc\//
  await t.rejects(
    written(t, { [UNIT]: unit(`Environment=ETCD_NAME=a\nExecStart=/bin/sh -c "${script}"`) }, wanted),
    unsafe,
  )
  await t.rejects(written(t, { [MANIFEST]: pod(`    command: [sh, -c, "${script}"]\n`) }, wanted), unsafe)
  const variable = pod('    command: [etcd]\n    env: [{ name: ETCD_INITIAL_CLUSTER, value: OLD }]\n')
  await t.rejects(written(t, { [MANIFEST]: variable }, wanted), /through the variable ETCD_INITIAL_CLUSTER/)
  await t.rejects(written(t, {}, wanted), /runs no etcd member/)
})

t.test("etcd's keys are read page by page, each once", async (t) => {
  const keys = ['/a', '/a/b', '/b', '/c', 'compact_rev_key']
  const range = async ({ from }) => {
    const rest = keys.filter((key) => key >= from)
    return { entries: rest.slice(0, 2).map((key) => ({ key })), more: rest.length > 2 }
  }
  const found = []
  for await (const { key } of liveKeys({ etcd: () => ({ range }) })) found.push(key)
  t.strictSame(found, keys)
})
