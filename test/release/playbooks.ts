// A release's bundled playbooks keep their names and variables, and a user's copies of them still run.
import { X509Certificate } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { writeSampleCluster, type SampleOptions } from '../support/sample-cluster.ts'
import { errorsOf, folderHosts, names, releases, workplace, type Release } from './releases.ts'

type Playbook = { file: string; loadsAlone: boolean; variables: Record<string, string[]> }

const API_SERVER = 'cp1/etc/kubernetes/manifests/kube-apiserver.yaml'
const CERTIFICATE = 'cp1/etc/kubernetes/pki/apiserver.crt'
const CHECK_SYNTAX = ['-i', 'cp1,', '--syntax-check']

for (const release of releases()) {
  const playbooks = Object.entries<Playbook>(release.read('playbooks'))

  t.test(`${release.name}: the names and variables of bundled playbooks`, async (t) => {
    t.jobs = 2
    for (const [name, { variables }] of playbooks) {
      t.test(name, async (t) => {
        const user = workplace({ 'hook.yml': '[]' })
        const { status, stdout } = await user.run('playbooks', name)
        t.same([status, Object.keys(variables).filter((variable) => !names(stdout, variable))], [0, []], 'described')
        for (const values of settingsOf(variables)) {
          const { status, stderr } = await user.run('run', name, ...CHECK_SYNTAX, '-e', JSON.stringify(values))
          t.equal(status, 0, `takes ${JSON.stringify(values)}`, { stderr })
        }
      })
    }
  })

  t.test(`${release.name}: copies load, in their folder and alone`, async (t) => {
    const user = workplace()
    const copies = release.copyPlaybooks(user.dir)
    const paths = playbooks.map(([, { file }]) => join(copies, file))
    for (const [name, { file }] of playbooks.filter(([, { loadsAlone }]) => loadsAlone)) {
      user.write({ [`${name}/mine.yml`]: readFileSync(join(copies, file), 'utf8') })
      paths.push(`${name}/mine.yml`)
    }
    user.write({ 'all.yml': paths.map((path) => `- import_playbook: ${path}\n`).join('') })
    const { status, stderr } = await user.run('run', 'all.yml', ...CHECK_SYNTAX)
    t.equal(status, 0, 'they are valid', { stderr })
  })

  t.test(`${release.name}: copies repair a cluster of folders`, async (t) => {
    t.jobs = 2
    t.test('purge-proxy-env', async (t) => {
      const user = cluster(release, { env: { https_proxy: 'http://proxy.example:3128' } })
      t.same(await user.repair('purge-proxy-env', '-e', 'proxy_url=http://other.example:3128'), [])
      t.match(user.read(API_SERVER), /other\.example[^]*no_proxy/i)
      t.same(await user.repair('purge-proxy-env'), [])
      t.notMatch(user.read(API_SERVER), /_proxy/i)
    })

    t.test('renew-certs', async (t) => {
      const user = cluster(release, { notBefore: new Date(0), notAfter: new Date(1e12) })
      t.same(await user.repair('renew-certs'), [])
      t.ok(Date.parse(new X509Certificate(user.read(CERTIFICATE)).validTo) > Date.now())
    })

    t.test('add-cert-sans', async (t) => {
      const user = cluster(release)
      t.same(await user.repair('add-cert-sans', '-e', 'sans=api.example'), [])
      t.match(new X509Certificate(user.read(CERTIFICATE)).subjectAltName, 'DNS:api.example')
    })

    t.test('change-node-ip', async (t) => {
      const user = cluster(release)
      user.write({ 'host_vars/cp1.yml': 'node_ip: 192.0.2.50', 'host_vars/w1.yml': 'node_ip: 192.0.2.21' })
      t.same(await user.repair('change-node-ip'), [])
      t.match(user.read(API_SERVER), '--advertise-address=192.0.2.50')
      t.match(user.read('w1/etc/kubernetes/kubelet.conf'), 'https://192.0.2.50:6443')
      t.match(new X509Certificate(user.read(CERTIFICATE)).subjectAltName, 'IP Address:192.0.2.50')
    })

    t.test('quarantine-stray-manifests', async (t) => {
      const user = cluster(release)
      user.write({ [`${API_SERVER}.bak`]: user.read(API_SERVER) })
      t.same(await user.repair('quarantine-stray-manifests'), [])
      t.notOk(existsSync(join(user.dir, `${API_SERVER}.bak`)))
    })
  })
}

/** All variables with their last value, and then those that have another. As with `-e NAME=VALUE`, each is text. */
function settingsOf(variables: Playbook['variables']): Record<string, string>[] {
  const most = Math.max(1, ...Object.values(variables).map(({ length }) => length))
  return Array.from({ length: most }, (_, back) =>
    Object.fromEntries(
      Object.entries(variables).flatMap(([name, values]) =>
        back < values.length ? [[name, values.at(-1 - back)]] : [],
      ),
    ),
  )
}

/** `repair` runs a copy, and gives its errors. */
function cluster(release: Release, options?: SampleOptions) {
  const user = workplace({ 'hosts.ini': folderHosts('cp1', 'w1') })
  writeSampleCluster(user.dir, options)
  const copies = release.copyPlaybooks(user.dir)
  const repair = async (name: string, ...args: string[]) => {
    const path = join(copies, release.read('playbooks')[name].file)
    return errorsOf(await user.run('run', path, '-i', 'hosts.ini', '--yes', '--json', ...args))
  }
  return { ...user, repair }
}
