// The four main repairs on the lab, each struck again and again at seeded points of the agents' journals.
import { ensureLab, installKernel, kubectl, on, spoilLab, startNodemend } from '../lab/lab.ts'
import * as moving from './moving.ts'
import { faultyRuntime, onEach, STATE, strikeUntilDone } from './striking.ts'

const PROXY = 'http://10.213.0.1:1023'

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
  const runtime = await faultyRuntime(hosts)
  await Promise.all(hosts.map((host) => on(host, WITNESS)))
  await moving.moveHosts({})
  const repair = (t, ...args) => converge(t, { hosts, strikes }, [...args, ...runtime])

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

async function converge(t, { hosts, strikes }, args: string[]) {
  const anew = ['run', ...args, '-i', moving.movedInventory, '--yes', '--json']
  const afterStrike = async () => t.same(await onEach(hosts, TORN), [], 'no file is torn')
  await strikeUntilDone(t, anew, { hosts, strikes, afterStrike })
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
