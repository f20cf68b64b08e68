// Fetching and installing Kubernetes with the real apt and dnf, from repositories as hosts really have them.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { bare, ensureFleet, on, scratch, serve, writeInventory } from '../lab/lab.ts'
import { SUCCESS } from './setting-addresses.ts'
import { run, UNCHANGED } from './upgrading.ts'

await ensureFleet(1)
for (const version of ['1.33.4', '1.34.3']) await serve(version)
const playbook = join(scratch, 'install.json')
const args = { version: '{{ version }}', package_repository: '{{ package_repository | default(omit) }}' }
const tasks = [{ fetch_release: args }, { install_release: args }, { drop_releases: null }]
writeFileSync(playbook, JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]))
const install = async (version: string, more = {}) =>
  run(playbook, { version, ...more }, '-i', await writeInventory(['h1']))
const VERSIONS = 'kubeadm version -o short; kubelet --version | cut -d" " -f2'

await t.test('apt', async (t) => {
  await bare('h1')
  const list = '/etc/apt/sources.list.d/kubernetes'
  await on('h1', `echo 'deb https://apt.kubernetes.io/gone kubernetes-xenial main' > ${list}.list`)
  t.match(await install('1.33.4'), SUCCESS, 'in place of the repository that was shut down')
  t.equal(await on('h1', `${VERSIONS}; apt-mark showhold | xargs`), 'v1.33.4\nv1.33.4\nkubeadm kubectl kubelet')
  t.match(
    await on('h1', `cat ${list}.list`),
    /^# deb .*xenial main\ndeb \[signed-by=\S+\] https:\/\/pkgs.k8s.io\/core:\/stable:\/v1.33\/deb\/ \/$/,
  )
  t.match(await install('1.33.4'), UNCHANGED)

  const key = '/etc/apt/keyrings/own.asc'
  const stanza = (minor) =>
    `# ours\nTypes: deb\nURIs: https://pkgs.k8s.io/core:/stable:/v1.${minor}/deb/\nSuites: /\nSigned-By: ${key}`
  await on(
    'h1',
    `rm ${list}.list; cp /etc/apt/trusted.gpg.d/*bookworm-stable.asc ${key}; apt-mark unhold kubectl; cat > ${list}.sources`,
    { input: stanza(33) },
  )
  t.match(await install('1.34.3', { package_repository: 'http://pkgs.k8s.io' }), {
    status: 1,
    failure: /offers a new key, over plain HTTP/,
  })
  t.match(await install('1.34.3'), SUCCESS, 'with a key that no longer fits')
  t.equal(
    await on('h1', `${VERSIONS}; apt-mark showhold | xargs; cat ${list}.sources`),
    `v1.34.3\nv1.34.3\nkubeadm kubelet\n${stanza(34)}`,
  )
  await on('h1', 'apt-get update --error-on=any')
})

await t.test('dnf', async (t) => {
  await bare('h1', ['gnupg', 'dnf', 'rpm', 'createrepo-c'])
  await on('h1', 'sh -e', { input: readFileSync(new URL('fixtures/kubernetes-rpms.sh', import.meta.url), 'utf8') })
  const repo = await on('h1', 'cat /etc/yum.repos.d/kubernetes.repo')
  t.match(await install('1.33.4'), SUCCESS)
  t.match(await install('1.35.0'), { status: 1, failure: /SIGNATURES NOT OK/ }, 'an unsigned package is not run')
  t.match(await install('1.34.3'), SUCCESS)
  t.equal(await on('h1', `${VERSIONS}; rpm -q kubelet`), 'v1.34.3\nv1.34.3\nkubelet-1.34.3-150500.1.1.x86_64')
  t.equal(
    await on('h1', 'cat /etc/yum.repos.d/kubernetes.repo'),
    repo.replaceAll('v1.33', 'v1.34'),
    'its excludes stay',
  )
  t.match(await install('1.34.3'), UNCHANGED)
})
