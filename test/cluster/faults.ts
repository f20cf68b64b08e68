// The four main repairs on the lab, each struck again and again at seeded points of the agents' journals.
import { join } from 'node:path'
import { sha256 } from '#lib/data.ts'
import { arm, FAULTS, pointsPassed, strike, writeRuntime } from '../faults/inject.ts'
import {
  copyProgram,
  ensureLab,
  installKernel,
  kubectl,
  on,
  scratch,
  spoilLab,
  startNodemend,
  tryOn,
  until,
} from '../lab/lab.ts'
import * as moving from './moving.ts'

const STATE = '/var/lib/nodemend'
const PROXY = 'http://10.213.0.1:1023'
const SSH_FAILED = 255
const { SEED: seed = '1' } = process.env

/** Notes each call that changes the node, and each boot. */
const WITNESS = `
printf '#!/bin/sh\\ncase "$1 $2" in "join phase") ;; reset*|join*) echo $1 >> /root/kubeadm.calls;; esac\\nexec /usr/bin/kubeadm "$@"\\n' > /usr/local/bin/kubeadm
chmod +x /usr/local/bin/kubeadm; touch /root/kubeadm.calls /root/boots
printf '[Service]\\nExecStart=sh -c "echo boot >> /root/boots"\\n[Install]\\nWantedBy=multi-user.target\\n' > /etc/systemd/system/boots.service
systemctl -q enable boots`

/** Prints each file that is not whole. */
const TORN = `
for f in $(find /etc/kubernetes -name '*.crt'); do openssl x509 -noout -in $f 2>/dev/null || echo $f; done
for f in $(find /etc/kubernetes/manifests -name '*.yaml'); do tail -1 $f | grep -q '^status: {}$' || echo $f; done
for f in $(find /etc/kubernetes -maxdepth 1 -name '*.conf'); do tail -1 $f | grep -q client-key || echo $f; done`

/** Prints each draft, firewall rule and parked manifest. */
const LITTER = `
find /etc /root /var/lib/kubelet -xdev -name '.nodemend-*'; iptables-save | grep nodemend; ls ${STATE}/notes/kubeadm.yaml 2>/dev/null; true`

interface Campaign {
  lab: 'single' | 'ha'
  /** The hosts to reboot and to reset. */
  disrupted: string[]
  /** The most for each repair. */
  strikes: number
}

export async function strikeRepairs(t, { lab, disrupted, strikes }: Campaign) {
  const addresses = await ensureLab(lab, {
    initEnv: `https_proxy=${PROXY} no_proxy=10.213.0.0/24,api.lab,10.96.0.0/12`,
  })
  spoilLab()
  const hosts = Object.keys(addresses)
  const [planes, workers] = [
    hosts.filter((host) => host.startsWith('cp')),
    hosts.filter((host) => host.startsWith('w')),
  ]
  const runtime = join(scratch, 'runtime')
  writeRuntime(runtime, { node: '/opt/node' })
  await Promise.all(hosts.map((host) => copyProgram(host, process.execPath, '/opt/node').then(() => on(host, WITNESS))))
  await moving.moveHosts({})
  const repair = (t, ...args) => converge(t, { hosts, strikes }, [...args, '-e', `nodemend_runtime=${runtime}`])

  await t.test('purge-proxy-env', async (t) => {
    await repair(t, 'purge-proxy-env')
    const running =
      'cat /proc/$(pidof kube-proxy)/environ $(printf "/proc/%s/environ " $(pidof kube-apiserver kube-scheduler kube-controller-manager))'
    for (const host of planes) t.notMatch(await on(host, running), /_proxy=/, `no process on ${host} has a proxy`)
  })

  await t.test('reboot-for-kernel', async (t) => {
    for (const host of disrupted) await installKernel(host)
    await repair(t, 'reboot-for-kernel')
    for (const host of hosts)
      t.equal(await on(host, 'cat /root/boots'), disrupted.includes(host) ? 'boot' : '', `the boots of ${host}`)
  })

  await t.test('reset-and-rejoin', async (t) => {
    await kubectl('label', 'node', ...disrupted, 'rack=7')
    const lacking = 'join_ignore_preflight_errors=SystemVerification,FileExisting-crictl cni_files=10-lab.conflist'
    const secrets = () => kubectl('-n', 'kube-system', 'get', 'secrets', '-o', 'name')
    const before = await secrets()
    await repair(t, 'reset-and-rejoin', '--limit', disrupted.join(), '-e', lacking)
    t.equal(await secrets(), before, 'nor a token')
    for (const host of disrupted) {
      t.equal((await moving.getJson('node', host)).metadata.labels.rack, '7', `${host} has its label`)
      t.match(await on(host, 'xargs < /root/kubeadm.calls'), /^(?:(?:reset )+join ?)+$/, 'no join was repeated')
    }
    t.same((await moving.members()).map(({ name }) => name).sort(), planes)
  })

  await t.test('change-node-ip', async (t) => {
    const uids = await moving.plantWitnesses()
    // The first two swap, which a mapping that is applied twice would undo.
    const moved = Object.fromEntries(hosts.map((host) => [host, addresses[host].replace(/\d+$/, '1$&')]))
    await moving.moveHosts({ ...moved, [hosts[0]]: addresses[hosts[1]], [hosts[1]]: addresses[hosts[0]] })
    await repair(t, 'change-node-ip')
    await moving.assertAtHome(t, uids, planes, workers)
  })
}

/** After each strike the operator resumes or runs again, until the repair has ended well. */
async function converge(t, { hosts, strikes }, args: string[]) {
  const dice = (purpose, sides) => parseInt(sha256(`${seed} ${args[0]} ${purpose}`).slice(0, 8), 16) % sides
  const anew = ['run', ...args, '-i', moving.movedInventory, '--yes', '--json']
  let [command, struck] = [anew, 0]
  for (let round = 0; ; round++) {
    const fault = FAULTS[(dice('fault', 4) + round) % FAULTS.length]
    // Further and further on, since a new run has the temporary changes to undo and to make again.
    const point = (host) => (round < strikes ? dice(`${round} ${host}`, 12) + 4 * round : undefined)
    await Promise.all(hosts.map((host) => arm(faultHost(host), point(host))))
    const run = startNodemend(command)
    const hit = await Promise.all(hosts.map((host) => strike(faultHost(host), fault, run)))
    const { status, events, stderr } = await run.ended
    for (const host of hosts.filter((_, index) => hit[index])) {
      t.comment(`${command[0]}: ${fault} on ${host}, ${(await pointsPassed(faultHost(host)))[point(host)]}`)
      struck++
    }
    if (status === 0) break

    const errors = events.filter(({ error }) => error)
    const inDoubt = errors.some(({ error }) => error.code === 'in-doubt')
    if (!inDoubt && (errors.length > 0 || !hit.includes(true)))
      throw new Error(`it does not converge: ${JSON.stringify(errors, null, 1)}${stderr}`)
    t.same(await onEach(hosts, TORN), [], 'no file is torn')
    await hastenLease()
    command = inDoubt || dice(`sequel ${round}`, 2) ? anew : ['resume', 'last', '--yes', '--json']
  }
  t.ok(struck > 0, `it converges after ${struck} strikes`)

  await Promise.all(hosts.map((host) => arm(faultHost(host))))
  const again = await startNodemend(anew).ended
  t.same(
    [again.status, again.events.filter(({ status, error }) => status === 'changed' || error)],
    [0, []],
    'a new run changes nothing',
  )
  t.same(await onEach(hosts, LITTER), [], 'no draft, rule or secret file is left')
  t.same(
    await onEach(hosts, `grep -L '"runs": *\\[\\]' ${STATE}/pending.json 2>/dev/null; true`),
    [],
    'nor any temporary change',
  )
  t.notMatch(await kubectl('get', 'nodes'), /SchedulingDisabled|NotReady/, 'nor a cordon')
  t.notMatch(await kubectl('-n', 'kube-system', 'get', 'leases'), /nodemend \d/, 'nor a lock')
}

async function onEach(hosts: string[], script: string): Promise<string[]> {
  const outputs = await Promise.all(hosts.map((host) => faultHost(host).sh(script)))
  return outputs.flatMap((output, index) => (output.trim() ? `${hosts[index]}: ${output}` : []))
}

/** A dead controller's Lease runs out by itself. This shortens the wait. */
function hastenLease() {
  const patch = `'[{"op":"replace","path":"/spec/leaseDurationSeconds","value":1}]'`
  return tryOn(
    'cp1',
    `kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout=2s -n kube-system patch lease nodemend-disruption --type=json -p ${patch}`,
  )
}

function faultHost(host: string) {
  // The host may be rebooting.
  const sh = async (script) => {
    const { status, stdout, stderr } = await until(
      () => tryOn(host, script).then((ended) => ended.status !== SSH_FAILED && ended),
      900,
    )
    if (status !== 0) throw new Error(`${script} failed on ${host}: ${stderr}`)
    return stdout && `${stdout}\n`
  }
  const cut = (pid) =>
    sh(
      `p=${pid}; until [ "$(cat /proc/$p/comm)" = sshd ] || [ $p = 1 ]; do p=$(ps -o ppid= -p $p | xargs); done; [ $p = 1 ] || kill -KILL $p`,
    )
  return { stateDir: STATE, sh, cut }
}
