// `npm run test:cluster -- [--long] [--keep] [NAME...]`: the tests that need a real cluster. See test/lab/README.md.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { LAB_COMMAND, whatIsLacking } from '../lab/machine.ts'

/** In an order that lets a file reuse the cluster of the one before, unless that one has spoiled it. */
const FILES: { name: string; long?: boolean; seconds?: number }[] = [
  // These three need no running lab.
  { name: 'etcd-versions', long: true },
  { name: 'package', long: true },
  { name: 'pages' },
  // It needs a new cluster, and leaves a healthy one.
  { name: 'purge-proxy-env' },
  { name: 'ssh' },
  { name: 'ansible' },
  { name: 'accounts', long: true },
  { name: 'settings', long: true },
  { name: 'drift' },
  { name: 'lab-pages' },
  { name: 'bundle' },
  { name: 'catalogue' },
  { name: 'roll-out' },
  { name: 'reconfigure' },
  { name: 'restore-etcd' },
  { name: 'backup-etcd', long: true },
  { name: 'change-node-ip' },
  { name: 'faults' },
  { name: 'release', long: true },
  { name: 'doctor', long: true },
  { name: 'reboot-for-kernel', long: true },
  { name: 'reset-and-rejoin' },
  { name: 'spray' },
  { name: 'vip', long: true },
  { name: 'spray-more', long: true },
  { name: 'vip-more', long: true },
  { name: 'change-node-ip-1.22', long: true },
  { name: 'doctor-1.22', long: true },
  { name: 'own-repairs', long: true },
  { name: 'change-node-ip-ha', long: true },
  { name: 'set-address', long: true },
  { name: 'set-address-ha', long: true },
  { name: 'doctor-ha', long: true },
  { name: 'faults-ha', long: true },
  { name: 'recover-etcd-ha', long: true },
  { name: 'recover-etcd-spray', long: true },
  { name: 'healthy', long: true },
  { name: 'renew-ca', long: true },
  { name: 'renew-ca-spray', long: true },
  { name: 'add-node', long: true },
  { name: 'upgrade', long: true, seconds: 3600 },
  { name: 'upgrade-faults', long: true, seconds: 3600 },
  { name: 'containerd-2', long: true },
  { name: 'docker-1.22', long: true },
  { name: 'vm-kernel', long: true },
  { name: 'vm-host', long: true },
  { name: 'vm-power', long: true },
  { name: 'vm-links', long: true, seconds: 3600 },
  { name: 'vm-lab', long: true },
  { name: 'ansible-renewed', long: true },
  { name: 'python-modules', long: true },
  { name: 'packages', long: true },
  { name: 'releases', long: true },
  { name: 'ansible-project', long: true },
]
const SECONDS_A_FILE = 1800

const { values, positionals } = parseArgs({
  options: { long: { type: 'boolean' }, keep: { type: 'boolean' } },
  allowPositionals: true,
})
const unknown = positionals.find((word) => !FILES.some(({ name }) => name.includes(word)))
if (unknown)
  stop(
    `No cluster test is named like "${unknown}". There are:`,
    FILES.map(({ name }) => name),
  )
const lacking = whatIsLacking()
if (lacking.length > 0) stop('The cluster tests cannot run on this machine (`npm test` can). It lacks:', lacking)

const skipLong = !values.long && positionals.length === 0
const chosen = FILES.filter(({ name, long }) =>
  positionals.length > 0 ? positionals.some((word) => name.includes(word)) : !(long && skipLong),
)
const total = { passed: 0, failed: 0 }
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143))
if (!values.keep) process.on('exit', () => spawnSync(LAB_COMMAND, ['down'], { stdio: 'inherit' }))
for (const { name, seconds = SECONDS_A_FILE } of chosen) await runFile(name, seconds)
console.log(`${total.passed} passed, ${total.failed} failed`)
process.exitCode = total.failed > 0 ? 1 : 0

async function runFile(name: string, seconds: number): Promise<void> {
  console.log(`# ${name}`)
  const [started, failedBefore] = [Date.now(), total.failed]
  const child = spawn(process.execPath, ['--import=tsx', fileURLToPath(new URL(`${name}.test.ts`, import.meta.url))], {
    env: { ...process.env, TAP_TIMEOUT: String(seconds), SKIP_LONG: skipLong ? '1' : '' },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  createInterface(child.stdout).on('line', (line) => {
    console.log(line)
    if (/^ok (?!.*# SKIP)/.test(line)) total.passed++
    if (line.startsWith('not ok ')) total.failed++
  })
  const [status] = await once(child, 'close')
  if (status !== 0 && total.failed === failedBefore) total.failed++
  console.log(`# ${name} took ${Math.round((Date.now() - started) / 1000)} s`)
}

function stop(message: string, items: string[]): never {
  console.error([message, ...items.map((item) => `  - ${item}`)].join('\n'))
  process.exit(1)
}
