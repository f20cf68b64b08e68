// What the tests of change-node-ip share.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { add, addressOf, inventory, kubectl, move, nodemend, on, scratch, tryOn, until } from '../lab/lab.ts'

/** The lab's own inventory with the hosts' present addresses. known_hosts stays as it was when the lab came up. */
export const movedInventory = join(scratch, 'moved.ini')

const BUSYBOX = { name: 'main', image: 'lab.local/busybox:1', imagePullPolicy: 'Never' }

export async function moveHosts(addresses) {
  for (const [host, address] of Object.entries(addresses)) await move(host, address)
  const lines = readFileSync(inventory, 'utf8')
    .split('\n')
    .map(async (line) => {
      const [, host] = /^(\w+) ansible_host=/.exec(line) ?? []
      return host ? `${host} ansible_host=${await addressOf(host)}` : line
    })
  writeFileSync(movedInventory, (await Promise.all(lines)).join('\n'))
}

export function apply(...items) {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items })
  return on('cp1', 'kubectl --kubeconfig /etc/kubernetes/admin.conf apply -f -', { input })
}

export async function getJson(...args) {
  return JSON.parse(await kubectl('get', ...args, '-o', 'json'))
}

export function podSpec(more = {}) {
  return { containers: [{ ...BUSYBOX, ...more }], terminationGracePeriodSeconds: 0 }
}

/** A ConfigMap and a pod that must outlive every move. Gives their uids. */
export async function plantWitnesses() {
  await until(() => kubectl('get', 'serviceaccount', 'default'))
  await apply(
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'witness' }, data: { from: 'before the move' } },
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'witness' }, spec: { ...podSpec(), nodeName: 'w1' } },
  )
  await kubectl('wait', '--for=condition=Ready', 'pod/witness', '--timeout=120s')
  return witnesses()
}

export function witnesses() {
  return kubectl('get', 'configmap/witness', 'pod/witness', '-o', 'jsonpath={.items[*].metadata.uid}')
}

/** Runs a playbook, which must succeed, and then again, which must change nothing. */
export async function repair(t, playbook, ...args) {
  const command = ['run', playbook, '-i', movedInventory, '--yes', '--json', ...args]
  const first = await nodemend(command)
  const results = first.events.filter(({ type }) => type === 'result')
  const slow = results.filter(({ milliseconds }) => milliseconds > 1000)
  for (const { task, host, milliseconds } of slow) t.comment(`${(milliseconds / 1000).toFixed(1)} s: ${task} (${host})`)
  t.comment(`${(first.events.at(-1).milliseconds / 1000).toFixed(1)} s in all`)
  if (first.status !== 0)
    throw new Error(
      JSON.stringify(
        first.events.filter(({ error }) => error),
        null,
        1,
      ) + first.stderr,
    )
  t.ok(
    results.some(({ status }) => status === 'changed'),
    `${playbook} changes something`,
  )

  const second = await nodemend(command)
  t.same(
    second.events.filter(({ status, error }) => status === 'changed' || error),
    [],
    'a second run changes nothing',
  )
  t.equal(second.status, 0, 'and succeeds')
  return first
}

/** Looks with kubectl, etcdctl and openssl, not with the product's own readers. Every host's certificates name `shared`. */
export async function assertAtHome(t, uids, planes, workers, shared = []) {
  t.equal(await witnesses(), uids, 'the ConfigMap and the pod from before are still there')
  const nodes = (await getJson('nodes')).items
  for (const host of [...planes, ...workers]) {
    const { addresses, conditions } = nodes.find(({ metadata }) => metadata.name === host).status
    t.equal(
      addresses.find(({ type }) => type === 'InternalIP').address,
      await addressOf(host),
      `${host} is at its address`,
    )
    t.equal(conditions.find(({ type }) => type === 'Ready').status, 'True', `${host} is Ready`)
  }
  const list = await members()
  for (const host of planes) {
    const address = await addressOf(host)
    const member = list.find(({ name }) => name.replace('etcd', 'cp') === host)
    t.same(member.peerURLs, [`https://${address}:2380`], `the peer URL of ${host}`)
    const certificates = 'find /etc/kubernetes/pki/ /etc/ssl/etcd -name "*.crt" -o -name "*.pem" ! -name "*-key.pem"'
    const sans = await on(
      host,
      `for f in $(${certificates}); do openssl x509 -noout -ext subjectAltName -in $f 2>/dev/null; done`,
    )
    const named = new Set(sans.match(/10\.213\.[01]\.\d+/g))
    t.same(
      [...named].sort(),
      [...new Set([address, ...shared])].sort(),
      `the certificates of ${host} name no other address`,
    )
    t.notMatch(await on(host, 'iptables -t nat -S OUTPUT'), /nodemend/, `no rule is left on ${host}`)
  }
  await kubectl('-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy')
}

/** With the member's own client certificate: kubespray names that in /etc/etcd.env. */
export function etcdctl(host, args) {
  const kubeadms =
    'cd /etc/kubernetes/pki/etcd; export ETCDCTL_CACERT=ca.crt ETCDCTL_CERT=healthcheck-client.crt ETCDCTL_KEY=healthcheck-client.key'
  return on(
    host,
    `if [ -e /etc/etcd.env ]; then export $(grep ^ETCDCTL_ /etc/etcd.env); else ${kubeadms}; fi; etcdctl ${args}`,
  )
}

export async function members() {
  const json = await etcdctl('cp1', 'member list -w json')
  return JSON.parse(json.replace(/"ID":(\d+)/g, '"ID":"$1"')).members
}

export async function assertFreshWorkerJoins(t, name, address) {
  await add(name, address)
  await on(name, 'cat > /etc/hosts', { input: `${await on('cp1', 'cat /etc/hosts')}\n` })
  const command = await on('cp1', 'kubeadm token create --print-join-command')
  const joined = await tryOn(name, `${command} --ignore-preflight-errors=SystemVerification,FileExisting-crictl`)
  t.equal(joined.status, 0, 'a fresh worker joins', { stderr: joined.stderr })
  await until(() => kubectl('get', 'node', name))
  await on(name, 'systemctl disable --now kubelet containerd')
  await kubectl('delete', 'node', name)
  await kubectl('delete', 'pods', '-A', '--force', `--field-selector=spec.nodeName=${name}`)
}

export async function reboot(host) {
  const bootId = () => on(host, 'cat /proc/sys/kernel/random/boot_id')
  const before = await bootId()
  await tryOn(host, 'systemctl reboot')
  await until(async () => (await bootId()) !== before)
}

export async function assertSurvivesRenewalAndReboot(t, planes) {
  await Promise.all(planes.map((host) => on(host, 'kubeadm certs renew all').then(() => reboot(host))))
  const works = () => kubectl('--request-timeout=5s', '-n', 'kube-system', 'logs', '--tail=1', 'kube-apiserver-cp1')
  await t.resolves(until(works, 240), '`kubeadm certs renew all` and a reboot leave it working')
}
