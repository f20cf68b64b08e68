// It needs no lab, only the npm registry and more time than `npm test` has.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { packagePath } from '#controller/model/paths.ts'
import { writeSampleCluster } from '../support/sample-cluster.ts'
import { scratch } from '../support/tree.ts'

const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', env: { ...process.env, XDG_STATE_HOME: join(cwd, 'state') } })

const SOURCES = {
  'npm pack': (dir) => join(dir, run(packagePath(), 'npm', 'pack', '--silent', `--pack-destination=${dir}`).trim()),
  'a git URL': () => `git+file://${packagePath()}`,
}

for (const [name, source] of Object.entries(SOURCES)) {
  t.test(`${name} gives a working nodemend outside the checkout`, async (t) => {
    const dir = scratch(t, { 'package.json': '{}' })
    run(dir, 'npm', 'install', '--silent', source(dir))
    const { cp1 } = writeSampleCluster(dir, { workers: {}, env: { https_proxy: 'http://proxy.example:3128' } })
    const host = ['-i', 'cp1,', '-e', `ansible_connection=local nodemend_root=${cp1}`]
    run(dir, 'node_modules/.bin/nodemend', 'run', 'purge-proxy-env', ...host, '--yes')
    t.notMatch(readFileSync(join(cp1, 'etc/kubernetes/manifests/kube-apiserver.yaml'), 'utf8'), 'https_proxy')
  })
}
