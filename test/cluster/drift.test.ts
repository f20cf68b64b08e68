import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { createInterface } from 'node:readline'
import t from 'tap'
import { packagePath } from '#controller/model/paths.ts'
import { shellQuote } from '#lib/data.ts'
import { anyLab, inLab, inventory, move, nodemend, on, scratch, until } from '../lab/lab.ts'
import { LAB_COMMAND } from '../lab/machine.ts'

const CONFIG = '/var/lib/kubelet/config.yaml'
const DROP_IN = '/etc/systemd/system/kubelet.service.d/90-drift.conf'
// Each of these characters means something to cron, to systemd or to the shell.
const HOME = "/opt/it's 100% $HOME"

const addresses = await anyLab()
const hosts = Object.keys(addresses)
const drift = async (...args: string[]) => {
  const outcome = await nodemend(['drift', '-i', inventory, ...args])
  return { ...outcome, text: outcome.stdout + outcome.stderr }
}
const files = () =>
  Promise.all(
    hosts.map((host) =>
      on(host, `find /etc ${CONFIG} /var/lib/kubelet/pki -type f -printf '%p %m %U %C@\\n' | sort | sha256sum`),
    ),
  )

/** cp1 gets this machine's Node and what the package holds, and checks itself. */
async function installOnHost() {
  const read = (...args: string[]) => execFileSync('npm', args, { cwd: packagePath(), encoding: 'utf8' })
  const packages = read('ls', '--omit=dev', '--all', '--parseable').trim().split('\n').slice(1)
  const shipped = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).files
  const paths = ['package.json', ...shipped, ...packages.map((path) => relative(packagePath(), path))]
  const unpack = `mkdir -p ${shellQuote(HOME)} && tar -xC ${shellQuote(HOME)} --no-same-owner`
  const script = 'lab=$1 unpack=$2 node=$3; shift 3; tar -c "$@" -C "${node%/*}" node | "$lab" on cp1 "$unpack"'
  execFileSync('sh', ['-c', script, 'sh', LAB_COMMAND, unpack, process.execPath, ...paths], { cwd: packagePath() })
  await on('cp1', `cat > ${shellQuote(`${HOME}/hosts.ini`)}`, { input: 'cp1 ansible_connection=local\n' })
}
const onHost = (command: string) => on('cp1', `cd ${shellQuote(HOME)} && ${command}`)
const schedule = (flags: string) => onHost(`./node dist/nodemend.cjs schedule ${flags}`)

t.teardown(() =>
  on(
    'cp1',
    `crontab -r; systemctl disable --now nodemend-drift-timed.timer
     rm -rf ${shellQuote(HOME)} /etc/systemd/system/nodemend-drift-* /root/.local/state/nodemend`,
  ),
)

// They fire while the other tests run.
t.test('a timer and a cron line are installed', async (t) => {
  await installOnHost()
  await on('cp1', `systemctl start cron; echo '0 3 * * * true # mine' | crontab -`)
  await onHost('./node dist/nodemend.cjs drift -i hosts.ini --record')
  const flags = (name: string) => `-i hosts.ini --every 1m --install --name ${name} --metrics-file ${name}.prom`
  t.match(await schedule(`${flags('timed')} --report timed.html --systemd`), 'Installed and started')
  await schedule(flags('cronned'))
  await schedule(flags('cronned'))
  t.match(await on('cp1', 'crontab -l'), /^0 3 \* \* \* true # mine\n\* \* \* \* \* .* # nodemend:cronned$/)
})

t.test('in sync: exit 0, and with --quiet no output', async (t) => {
  t.match(await drift('--record'), { status: 0, text: /w1 {2}baseline recorded/ })
  const before = await files()
  const quiet = await drift('--quiet')
  t.strictSame([quiet.status, quiet.text], [0, ''])
  t.match(await drift('purge-proxy-env', '--doctor'), { status: 0, text: /^✓ In sync/ })
  t.same(await files(), before, 'no file of a host was touched')
})

t.test('a hand edit: exit 2 with its diff, and one notification over three checks', async (t) => {
  const webhook = spawn(inLab[0], [
    ...inLab.slice(1),
    process.execPath,
    packagePath('test/cluster/fixtures/webhook.js'),
  ])
  t.teardown(() => webhook.kill())
  const lines = createInterface(webhook.stdout)
  const [port] = await once(lines, 'line')
  const posts = []
  lines.on('line', (line) => posts.push(JSON.parse(line)))
  const check = () => drift('--quiet', '--notify', `http://127.0.0.1:${port}/hook`)

  t.teardown(() => on('w1', `rm -f ${DROP_IN}`))
  const dropIn = '[Service]\nEnvironment=https_proxy=http://u:canary@10.213.0.1:1023\n'
  await on('w1', `mkdir -p "$(dirname ${DROP_IN})"; cat > ${DROP_IN}`, { input: dropIn })
  await on('w1', `echo 'maxPods: 77' >> ${CONFIG}`)
  const before = await files()
  const checks = [await check(), await check(), await check()]
  const planned = await drift('purge-proxy-env', '-e', 'proxy_scope=all')
  t.same(await files(), before, 'no file of a host was touched')
  await on('w1', `rm ${DROP_IN}; sed -i '/^maxPods: 77$/d' ${CONFIG}; systemctl restart kubelet`)

  for (const outcome of checks) t.match(outcome, { status: 2, text: /config\.yaml has changed[^]*\+maxPods: 77/ })
  t.match(checks[0].text, `${DROP_IN} was added`)
  t.match(planned, { status: 2, text: /-Environment=https_proxy/ })
  t.notMatch(JSON.stringify([checks, planned, posts]), 'canary')
  t.equal(posts.length, 1)
  t.match(posts[0].text, '+maxPods: 77')
  t.match(await check(), { status: 0, text: /^$/ })
  await until(() => posts.length === 2)
  t.match(posts[1], { status: 'in-sync', resolved: posts[0].new })
})

t.test('one edited line is one drift, and nothing advises a restart', async (t) => {
  const line = 'staticPodPath: /etc/kubernetes/manifests'
  const restart = (name: string) => ({ name: `Restart ${name}`, systemd: { name, state: 'restarted' } })
  const tasks = [
    { name: 'Set it', lineinfile: { path: CONFIG, regexp: '^staticPodPath:', line }, register: 'set', notify: 'again' },
    { name: 'Drain', drain: { node: 'w1' } },
    restart('kubelet'),
    { ...restart('containerd'), when: 'true' },
    { command: 'systemctl daemon-reload', when: 'set is changed' },
    { wait_for_node: { node: 'w1' } },
  ]
  const handlers = [{ ...restart('kubelet'), listen: 'again' }]
  const playbook = join(scratch, 'roll.yml')
  writeFileSync(playbook, JSON.stringify([{ hosts: 'w1', gather_facts: false, tasks, handlers }]))
  t.teardown(() => on('w1', `mv /root/config.yaml ${CONFIG}`))
  await on('w1', `cp -p ${CONFIG} /root/config.yaml; sed -i 's,^${line}$,&/,' ${CONFIG}`)
  // doctor passes over an edit in kubelet's first seconds.
  const { text } = await until(async () => {
    await on('w1', `touch ${CONFIG}`)
    const outcome = await drift(playbook, '--doctor', '--limit', 'w1')
    return outcome.text.includes('has not been restarted') && outcome
  })
  t.match(text, /Set it[^]*It is not in force yet[^]*Drifted: 1 drift;/)
  t.notMatch(text, /Drain|state=restarted/)
})

t.test('a host that is gone: exit 3, and the others are still reported', async (t) => {
  t.teardown(async () => {
    await move('w1', addresses.w1)
    await on('cp1', 'rm /etc/cni/notes')
  })
  await on('cp1', 'echo hello > /etc/cni/notes')
  await move('w1', '10.213.0.99')
  const outcome = await drift('--quiet', '--metrics-file', join(scratch, 'drift.prom'))
  t.match(outcome, { status: 3, text: /w1\n +✗ unreachable[^]*cp1\n[^]*\/etc\/cni\/notes was added/ })
  const reachable = readFileSync(join(scratch, 'drift.prom'), 'utf8').matchAll(/_reachable\{.*host="(\w+)"\} 1/g)
  t.same(
    [...reachable].map(([, host]) => host).sort(),
    hosts.filter((host) => host !== 'w1'),
  )
})

t.test('the timer and the cron line fire, and can be removed', async (t) => {
  for (const name of ['timed', 'cronned']) {
    // The last check may have met a fault of the tests above.
    const inSync = shellQuote(`nodemend_in_sync{watch="${name}"} 1`)
    const metrics = await until(() => onHost(`grep -qF ${inSync} ${name}.prom && cat ${name}.prom`), 150)
    t.match(metrics, 'path="/etc/kubernetes/pki/apiserver.crt"')
  }
  await until(() => onHost('grep -q "In sync" timed.html && echo written'))
  t.equal(await on('cp1', 'systemctl show --value -p Result nodemend-drift-timed.service'), 'success')
  await schedule('--remove --name timed --systemd')
  await schedule('--remove --name cronned')
  t.equal(await on('cp1', 'crontab -l; systemctl list-timers --all | grep nodemend || true'), '0 3 * * * true # mine')
})
