// Finding and packing the modules that are not native, in made-up trees.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import t from 'tap'
import { keptBody } from '#agent/rpc/kept-bodies.ts'
import { moduleOf } from '#controller/python/find.ts'
import { importsOf } from '#controller/python/imports.ts'
import { actionGroupsOf, findAnsibleCore, findPythonModule } from '#controller/python/index.ts'
import { packModule } from '#controller/python/pack.ts'
import { sha256 } from '#lib/data.ts'
import { resultOf } from '#modules/builtin/python/run-module/result.ts'
import { scratch } from '../support/tree.ts'

const SITE = 'venv/lib/python3.12/site-packages'
const TOOLS = `${SITE}/ansible_collections/lab/tools`
const BASIC = 'from ansible.module_utils.basic import AnsibleModule\n'

const FILES = {
  'bin/ansible-playbook': { link: '../venv/bin/ansible-playbook' },
  'venv/bin/ansible-playbook': '#!/opt/bin/python3\n',
  [`${SITE}/ansible/release.py`]: "__version__ = '2.17.1'\n",
  [`${SITE}/ansible/config/ansible_builtin_runtime.yml`]: `
    plugin_routing:
      modules: { shout: { redirect: lab.tools.yell }, ufw: { redirect: community.general.ufw } }
      module_utils: { old: { redirect: lab.tools.voice } }
    action_groups: { loud: [{ metadata: { extend_group: [lab.tools.noise] } }] }`,
  [`${SITE}/ansible/modules/git.py`]: `${BASIC}AnsibleModule(supports_check_mode=True)\n`,
  [`${SITE}/ansible/modules/pip.py`]: BASIC,
  [`${SITE}/ansible/module_utils/basic.py`]: 'from .six.moves import map\nfrom .common import text\n',
  [`${SITE}/ansible/module_utils/six/__init__.py`]: '',
  [`${SITE}/ansible/module_utils/common/text.py`]: '',
  [`${SITE}/ansible/module_utils/unused.py`]: '',
  [`${TOOLS}/meta/runtime.yml`]: `
    action_groups: { noise: [shout] }
    plugin_routing:
      modules:
        yell: { redirect: lab.tools.shout }
        round: { redirect: lab.tools.round }
        gone: { tombstone: { warning_text: Use shout. } }
        steered: { action_plugin: lab.tools.sync }`,
  [`${TOOLS}/plugins/modules/shout.py`]: 'from ..module_utils import voice\n',
  [`${TOOLS}/plugins/modules/steered.py`]: BASIC,
  [`${TOOLS}/plugins/modules/sync.py`]: BASIC,
  [`${TOOLS}/plugins/modules/win.py`]: '',
  [`${TOOLS}/plugins/modules/win.ps1`]: '',
  [`${TOOLS}/plugins/action/sync.py`]: '',
  [`${TOOLS}/plugins/module_utils/voice.py`]: `${BASIC}OPTIONS = dict(supports_check_mode=True)\n`,
  'project/library/deep/pip.py': `${BASIC}import ansible.module_utils.old\nfrom ansible.module_utils import own\n`,
  'project/library/boast.py': `${BASIC}# supports_check_mode=True\nAnsibleModule(supports_check_mode=False)\n`,
  'project/library/broken.py': 'from ansible.module_utils.nowhere import x\n',
  'project/library/script.sh': '#!/bin/bash -e\r\n',
  'project/library/script.yml': 'its: manual\n',
  'project/library/bare': 'WANT_JSON\n',
  'project/library/binary': '\x7fELF\0WANT_JSON',
  'project/module_utils/own.py': 'try:\n    from ansible.module_utils.optional import x\nexcept ImportError: pass\n',
  'project/action_plugins/local.py': '',
}

function project(t, { ansible = true } = {}) {
  const dir = scratch(t, FILES)
  const { PATH, NODEMEND_ANSIBLE = '' } = process.env
  Object.assign(process.env, { PATH: join(dir, ansible ? 'bin' : 'project'), NODEMEND_ANSIBLE: '' })
  t.teardown(() => Object.assign(process.env, { PATH, NODEMEND_ANSIBLE }))
  const search = { near: [join(dir, 'project')], library: [], moduleUtils: [], collectionsPath: [], collections: [] }
  const find = (name, more = {}) => findPythonModule(name, { ...search, ...more })
  return { dir, search, find, pack: (name) => packModule(moduleOf(find(name).spec)) }
}

const filesIn = ({ bytes }) => Object.keys(JSON.parse(gunzipSync(bytes).toString())).sort()

await t.test('modules are found in the order and by the routing of Ansible', async (t) => {
  const { dir, search, find } = project(t)
  t.same(findAnsibleCore(), { folder: join(dir, SITE, 'ansible'), version: '2.17.1', python: '/opt/bin/python3' })
  const names = ['git', 'pip', 'ansible.legacy.pip', 'ansible.builtin.pip', 'shout']
  t.same(
    names.map((name) => find(name).spec.name),
    ['ansible.builtin.git', 'pip', 'pip', 'ansible.builtin.pip', 'lab.tools.shout'],
  )
  t.equal(find('yell', { collections: ['no.such', 'lab.tools'] }).spec.name, 'lab.tools.shout')
  t.match(find('ufw'), { redirect: 'community.general.ufw', hint: /install community\.general`/, known: true })
  t.match(find('lab.tools.gone'), { lacking: /removed/, hint: 'Use shout.', known: true })
  t.match(find('lab.tools.win'), { lacking: /for Windows/, known: true })
  for (const name of ['local', 'lab.tools.sync', 'lab.tools.steered'])
    t.match(find(name), { lacking: /needs an action plugin/, known: true }, name)
  for (const name of ['gti', 'lab.tools.round', 'lab.tools.nothing', '../library/bare', 'constructor'])
    t.match(find(name), { lacking: /There is no module/, known: false }, name)
  t.same(actionGroupsOf('lab.tools.shout', search), ['lab.tools.noise', 'loud', 'ansible.builtin.loud'])
  process.env.NODEMEND_ANSIBLE = dir
  t.throws(findAnsibleCore, /NODEMEND_ANSIBLE is .*, where there is no ansible-core/)
})

await t.test('without Ansible, the error says what to install', async (t) => {
  const { find, pack } = project(t, { ansible: false })
  t.match(find('git'), { hint: /Install ansible-core/, known: true })
  t.match(find('pacman'), { hint: /Install ansible-core.*install community\.general/, known: true })
  t.throws(() => pack('boast'), { message: /imports ansible\.module_utils\.basic/, hint: /Install ansible-core/ })
  t.match(pack('script'), { style: 'pairs-file', shebang: ['/bin/bash', '-e'], mayHaveCheckMode: false })
})

await t.test('a module is packed with what it imports', async (t) => {
  const { pack } = project(t)
  const [shared, own] = pack('pip').parts
  t.same(
    filesIn(shared).map((path) => path.replace('ansible/module_utils/', '')),
    ['ansible/__init__.py', '__init__.py', 'basic.py', 'common/__init__.py', 'common/text.py', 'six/__init__.py'],
  )
  t.same(
    filesIn(own).filter((path) => !/^ansible_collections.*__init__/.test(path)),
    [
      'ansible/legacy/__init__.py',
      'ansible/legacy/pip.py',
      'ansible/module_utils/old/__init__.py',
      'ansible/module_utils/own.py',
      'ansible_collections/lab/tools/plugins/module_utils/voice.py',
    ],
  )
  t.equal(pack('git').parts[0].sha256, shared.sha256, 'all modules share what AnsibleModule needs')
  t.same(
    ['git', 'shout', 'boast', 'ansible.builtin.pip'].map((name) => pack(name).mayHaveCheckMode),
    [true, true, false, false],
  )
  t.equal(pack('binary').style, 'binary')
  t.throws(() => pack('broken'), /imports ansible\.module_utils\.nowhere/)
  t.throws(() => pack('bare'), /does not name its interpreter/)
})

await t.test('imports are read from code, and not from strings or comments', async (t) => {
  const source = `"""\nimport no\n"""\nx = '#'; import a.b as c, d # import no\r\nfrom .. import (e,  # f)\n  g as h)\nif x:\n  from .i \\\n import *\n`
  t.same(importsOf(source, 'p.q'), [
    { module: 'a.b', names: [], isCertain: false },
    { module: 'd', names: [], isCertain: false },
    { module: 'p', names: ['e', 'g'], isCertain: true },
    { module: 'p.q.i', names: [], isCertain: false },
  ])
})

await t.test("a module's output is read around junk", async (t) => {
  const read = (stdout, rc = 0, stderr = '') => resultOf('m', { stdout, stderr, rc })
  t.same(read('hello\n{ no\n{"changed": 1,\n"_ansible_no_log": false}\nbye\n'), {
    changed: true,
    warnings: ['m printed this after its result: bye'],
  })
  t.same(read('{"ansible_facts": {"a": 1, "ansible_python_interpreter": "/tmp/x"}}').ansible_facts, { a: 1 })
  t.match(read('\n', 1, 'Traceback:\nValueError: no\n'), { failed: true, msg: /status 1 .*: ValueError: no$/ })
  t.match(read('\n'), { failed: true, msg: /gave no result$/ })
})

await t.test('code is fetched once, and again if its copy has changed', async (t) => {
  const dir = scratch(t)
  const code = Buffer.from('code')
  const path = join(dir, 'modules', sha256(code))
  let fetched = 0
  const get = async (state = dir) =>
    String(await keptBody(state, { sha256: sha256(code), size: 4 }, async () => (fetched++, code)))
  t.same([await get(), await get(), fetched], ['code', 'code', 1])
  writeFileSync(path, 'evil')
  t.same([await get(), fetched, readFileSync(path, 'utf8')], ['code', 2, 'code'])
  t.equal(await get(path), 'code', 'a state folder that cannot be written costs only the transfer')
  t.same(readdirSync(join(dir, 'modules')), [sha256(code)])
})
