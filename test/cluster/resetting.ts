// Resets on the labs of other installers. Each needs a healthy lab of its kind, and leaves it healthy.
import { randomBytes } from 'node:crypto'
import { kubectl, on, tryOn, until } from '../lab/lab.ts'
import { get, repair } from './disruption.ts'

const IN_THE_LAB = 'join_ignore_preflight_errors=SystemVerification,FileExisting-crictl cni_files=10-lab.conflist'
const PLANES = ['cp1', 'cp2', 'cp3']
export const MANIFESTS = '/etc/kubernetes/manifests'
const OWN_API = 'kubectl --kubeconfig /etc/kubernetes/admin.conf --server https://$(hostname):6443'
const ENCRYPTION = '/etc/kubernetes/pki/encryption/config.yaml'

export const reset = (hosts: string, variables = '') =>
  repair('reset-and-rejoin', `--limit ${hosts}`, `${IN_THE_LAB} ${variables}`)

/** What the plan said beside its changes. */
export function reasonsIn({ events }): string {
  const steps = events.flatMap((event) => (event.type === 'plan' ? event.steps : []))
  return steps.flatMap(({ changes }) => changes.flatMap(({ why }) => why ?? [])).join('\n')
}

/** cp1 is the hard one: the cluster's endpoint is its address, and it has the one super-admin.conf. */
export async function resetOnSpray(t): Promise<void> {
  await refusedWithoutMember(t, 'systemctl stop etcd', 'systemctl start etcd')
  await on(
    'w1',
    `cd /var/lib/kubelet; mkdir -p seccomp/profiles; echo '{}' > seccomp/profiles/audit.json
     echo '{"auths":{}}' > /root/logins.json; ln -sf /root/logins.json config.json`,
  )
  const state = () =>
    Promise.all([
      on('cp1', `cd /etc/kubernetes; grep -o 'server: .*' {admin,kubelet,controller-manager,scheduler}.conf`),
      on('cp1', `sha256sum /etc/kubernetes/super-admin.conf ${MANIFESTS}/*; systemctl show -p MainPID etcd`),
      on('w1', `grep server: /etc/kubernetes/kubelet.conf; sha256sum ${MANIFESTS}/*`),
      on('w1', 'cd /var/lib/kubelet; readlink config.json; cat seccomp/profiles/audit.json'),
    ])
  const before = await state()
  await resetAndCompare(t, ['w1', 'cp1'])
  t.same(await state(), before, "the servers, the node's own files and the etcd member are as they were")
}

/** cp1 holds the VIP. Secrets stay encrypted afterwards. */
export async function resetOnVip(t): Promise<void> {
  await refusedWithoutMember(t, 'kill -STOP $(pidof etcd)', 'kill -CONT $(pidof etcd)')
  await encryptByHand()
  await on('cp1', `${OWN_API} create secret generic sealed --from-literal word=opened`)
  await on('cp1', 'cd /var/lib/etcd; echo precious > snapshot.db; mkdir -p member.bak lost+found')
  await on('w1', `sed -i 's/"$/ --network-plugin=cni"/' /var/lib/kubelet/kubeadm-flags.env`)
  const files = () => on('cp1', `sha256sum ${MANIFESTS}/kube-*; stat -c '%a %n' ${ENCRYPTION} $(dirname ${ENCRYPTION})`)
  const before = await files()

  const fresh = await reset('cp1', 'again=true fresh_manifests=true')
  t.match(fresh, { status: 1, failure: /without the --encryption-provider-config/, changes: { length: 0 } })

  const reasons = reasonsIn(await resetAndCompare(t, ['w1', 'cp1']))
  t.match(reasons, /gets back .*kube-apiserver with --encryption-provider-config;/)
  t.match(reasons, /loses kubelet's --network-plugin/)
  t.equal(await on('cp1', `${OWN_API} get secret sealed -o 'jsonpath={.data.word}'`), btoa('opened'))
  t.equal(await files(), before)
  t.equal(await on('cp1', 'cd /var/lib/etcd; cat snapshot.db; rm -r snapshot.db member.bak lost+found'), 'precious')
  await kubectl('delete', 'secret', 'sealed')
}

/** The lab has no registry, so an image that is gone cannot be pulled. */
export async function resetWithoutImage(t): Promise<void> {
  const images = (words: string) => on('cp2', `ctr -n k8s.io images ${words}`)
  const image = await images('ls -q name~=kube-scheduler')
  const state = async () => [(await get('node', 'cp2')).spec, await on('cp2', `pidof etcd; sha256sum ${MANIFESTS}/*`)]
  const before = await state()
  await images(`tag ${image} lab.local/aside:1`)
  await images(`rm ${image}`)
  t.match(await reset('cp2', 'again=true'), { status: 1, failure: /ImagePull.*kube-scheduler/ })
  t.same(await state(), before, 'the node is neither drained nor wiped')
  await images(`tag lab.local/aside:1 ${image}`)
  await resetAndCompare(t, ['cp2'])
}

async function resetAndCompare(t, hosts: string[]) {
  const nodes = () => Promise.all(hosts.map((host) => get('node', host)))
  const before = await nodes()
  const run = await reset(hosts.join(), 'again=true')
  t.match(run, { status: 0, failure: /^$/ }, `${hosts.join(' and ')} are reset and rejoin`)
  for (const [index, { metadata, spec }] of (await nodes()).entries()) {
    t.not(metadata.uid, before[index].metadata.uid)
    t.same([metadata.labels, spec.podCIDRs], [before[index].metadata.labels, before[index].spec.podCIDRs])
  }
  return run
}

async function refusedWithoutMember(t, stop: string, start: string): Promise<void> {
  await on('cp3', stop)
  try {
    await until(() => on('cp1', `${OWN_API} --request-timeout=5s get --raw /readyz`))
    const refusal = { status: 1, failure: /etcd cannot safely lose cp2: member (?:cp|etcd)3/, changes: { length: 0 } }
    t.match(await reset('cp2', 'again=true'), refusal, 'with a member down, no other control plane is reset')
  } finally {
    await on('cp3', start)
  }
  await untilApiServersAreReady()
}

/** As the Kubernetes manual has it done, with the key in a folder that a reset empties. */
async function encryptByHand(): Promise<void> {
  const providers = [
    { secretbox: { keys: [{ name: 'one', secret: randomBytes(32).toString('base64') }] } },
    { identity: {} },
  ]
  const resources = [{ resources: ['secrets'], providers }]
  const input = JSON.stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources })
  const flag = `--encryption-provider-config=${ENCRYPTION}`
  const edit = async (host: string) => {
    if ((await tryOn(host, `test -e ${ENCRYPTION}`)).status === 0) return
    await on(host, `umask 077; mkdir $(dirname ${ENCRYPTION}); cat > ${ENCRYPTION}`, { input })
    await on(
      host,
      `sed '/^    - kube-apiserver$/a\\    - ${flag}' ${MANIFESTS}/kube-apiserver.yaml > /root/edited.yaml`,
    )
    await on(host, `chmod 600 /root/edited.yaml; mv /root/edited.yaml ${MANIFESTS}/kube-apiserver.yaml`)
    await until(() => on(host, `grep -l -e ${flag} /proc/$(pidof -s kube-apiserver)/cmdline`))
  }
  await Promise.all(PLANES.map(edit))
  await untilApiServersAreReady()
}

async function untilApiServersAreReady(): Promise<void> {
  for (const host of PLANES) await until(() => on(host, `${OWN_API} --request-timeout=5s get --raw /readyz`))
}
