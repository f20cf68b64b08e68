import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { loadInventory } from '#controller/inventory/index.ts'
import { readPins } from '#controller/transport/host-keys/pins.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import { ownMachineSteps } from '#modules/kubeadm/addresses/own-machine-steps/action.ts'
import { scratch, writeTree } from '../../support/tree.ts'

const [A, B, C, D] = ['192.0.2.11', '192.0.2.12', '192.0.2.21', '2001:db8::50']
const keyOf = (byte) =>
  `ssh-ed25519 ${Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), Buffer.alloc(32, byte)]).toString('base64')}`
const KEYS = { cp1: keyOf(1), w1: keyOf(2), w2: keyOf(3) }
const kubeconfig = (clusters) =>
  JSON.stringify({ clusters: Object.entries(clusters).map(([name, server]) => ({ name, cluster: { server } })) })

/** cp1 and w1 have changed places, and w2 has moved. Every path needs quotes. */
function afterMove(t, { files = {}, plane = {}, mapping = {} } = {}) {
  const dir = join(scratch(t), "it's mine")
  const [source, knownHosts] = [join(dir, 'hosts.json'), join(dir, 'known')]
  const hosts = { cp1: { ansible_host: B }, w1: { ansible_host: A }, w2: { ansible_host: D } }
  const vars = { ansible_ssh_common_args: `-o "UserKnownHostsFile=\\"${knownHosts}\\""` }
  writeTree(dir, {
    'hosts.json': JSON.stringify({ all: { hosts, vars } }),
    known: `cp1.example,${A} ${KEYS.cp1}\n${B} ${KEYS.w1}\n${C} ${KEYS.w2}\nother ${keyOf(4)}\n`,
    ...files,
  })
  const before = process.env
  process.env = { ...before, XDG_STATE_HOME: dir, KUBECONFIG: `${dir}/none:${dir}/kube` }
  try {
    for (const [host, key] of Object.entries(KEYS)) readPins(source).set(host, key)
    const pairs = [
      { node: 'cp1', from: A, to: B },
      { node: 'w1', from: B, to: A },
      { node: 'w2', from: C, to: D },
    ]
    const run = {
      inventory: loadInventory([source]),
      settings: { inventory: [source], extraVars: {}, tags: [], login: {} },
    }
    const nodes = [{ name: 'cp1', control_plane: true, endpoint: `${A}:6443`, ...plane }]
    const args = { mapping: { pairs, stage: 'objects', ...mapping }, nodes }
    const playHosts = Object.keys(hosts).map((name) => ({ name }))
    const { result, message } = ownMachineSteps(args, { hostTask: { block: { batch: { run, playHosts } } } })
    return { dir, source, knownHosts, message, commands: result.commands }
  } finally {
    process.env = before
  }
}

const skip = spawnSync('sh', ['-c', 'command -v ssh-keygen']).status !== 0 && 'it needs ssh-keygen'

t.test('after a move, the commands correct known_hosts and name the inventory', { skip }, async (t) => {
  const { source, knownHosts, commands } = afterMove(t)
  execFileSync('sh', ['-ec', commands.slice(1, -1).join('\n')], { stdio: 'pipe' })
  t.equal(
    readFileSync(knownHosts, 'utf8'),
    `other ${keyOf(4)}\n${B},cp1.example ${KEYS.cp1}\n${A} ${KEYS.w1}\n${D} ${KEYS.w2}\n`,
  )
  t.same(splitShellWords(commands.at(-1)), ['nodemend', 'drift', '--record', '-i', source])
  t.same(afterMove(t, { mapping: { pairs: [] } }).commands, [], 'nothing has moved')
})

t.test("after a move, the kubeconfig's server", async (t) => {
  const kubectl = ({ commands }) => commands.filter((command) => command.startsWith('kubectl'))
  const files = { kube: kubeconfig({ 'my lab': `https://${A}:6443`, other: `https://${A}0:6443` }) }
  const found = afterMove(t, { files })
  t.same(kubectl(found).map(splitShellWords), [
    ['kubectl', '--kubeconfig', `${found.dir}/kube`, 'config', 'set-cluster', 'my lab', `--server=https://${B}:6443`],
  ])
  const mapping = { endpoint: { from: `${B}:6443`, to: 'api.example:443' } }
  t.match(kubectl(afterMove(t, { files, mapping })), [/'my lab' --server=https:\/\/api.example:443$/])

  const current = [new RegExp(`config view --minify .* --server=https://${B}:6443$`)]
  t.match(kubectl(afterMove(t, { files: { kube: '{' } })), current, 'without one that can be read')
  t.match(kubectl(afterMove(t, { plane: { endpoint: '127.0.0.1:6443' } })), current, 'an endpoint on loopback')
  t.same(kubectl(afterMove(t, { plane: { endpoint: '192.0.2.100:6443' } })), [], 'a VIP stays')
  const routes = [{ endpoint: 'api.example:6443', way: 'name', addresses: [A] }]
  t.match(afterMove(t, { plane: { endpoint: 'api.example:6443', routes } }).message, `Make api.example lead to ${B}`)
})
