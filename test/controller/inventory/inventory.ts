import { chmodSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import t from 'tap'
import { addVaultPassword } from '#controller/files/vault.ts'
import { readConfig } from '#controller/files/ansible-cfg.ts'
import { loadAnsibleConfig } from '#controller/inventory/config.ts'
import { parseExtraVars } from '#controller/inventory/extra-vars.ts'
import { expandHostEntry } from '#controller/files/host-names.ts'
import { loadInventory, requireHosts } from '#controller/inventory/index.ts'
import { graphInventory, listInventory } from '#controller/inventory/listing.ts'
import { typeIniValue } from '#controller/inventory/python-literal.ts'
import { MASK, maskText } from '#controller/secrets/index.ts'
import { encrypt, enterDirectoryWith, refusalOf } from '../files/scratch.ts'

function load(hosts, files = {}) {
  enterDirectoryWith({ hosts, ...files })
  return loadInventory(['hosts'])
}

t.test('the two examples describe one cluster', async (t) => {
  const [ini, yaml] = ['hosts.ini', 'hosts.yml'].map((name) =>
    listInventory(loadInventory([fileURLToPath(new URL(`../../../inventory/${name}`, import.meta.url))])),
  )
  t.strictSame(ini, yaml)
  t.strictSame(ini._meta.hostvars.cp1, { ansible_host: '192.0.2.11', ansible_user: 'admin', ansible_become: true })
})

t.test('files as people save them', async (t) => {
  for (const text of ['# note\n[web]\na x=1\n', '# note\nweb:\n  hosts:\n    a: {x: 1}\n']) {
    const expected = listInventory(load(text))
    for (const [form, content] of Object.entries({
      CRLF: text.replaceAll('\n', '\r\n'),
      CR: text.replaceAll('\n', '\r'),
      'UTF-16': Buffer.from(`\uFEFF${text}`, 'utf16le'),
      'trailing blanks': text.replaceAll('\n', ' \t\n'),
      'no final newline': text.trim(),
      'Latin-1 comment': Buffer.from(text.replace('note', 'café'), 'latin1'),
    })) {
      t.strictSame(listInventory(load(content)), expected, form)
    }
  }
  chmodSync('hosts', 0o777)
  t.strictSame(loadInventory(['hosts']).hostNames, ['a'], 'executable, but not a program')
  t.strictSame(load('g:\n  hosts:\n    no:\n    010:\n').hostsOf('g').sort(), ['010', 'no'], 'names stay as written')
})

t.test('a bad inventory is refused with its line and the fix', async (t) => {
  for (const [text, expected, files] of [
    ['[a]\nh x=1 y', /^invalid-inventory hosts:2 Word 3 /],
    ['h x="open', /hosts:1 .*never closed/],
    ['[a]\nansible_user=root', /hosts:2 .*\[group:vars\]/],
    ['[a b]', /hosts:1 .*without spaces/],
    ['[web\nh', /hosts:1 .*never closed/],
    ['[a:var]', /Did you mean `vars`/],
    ['[web]\n[wbe:vars]\nx=1', /hosts:2 .*Did you mean `web`/],
    ['[web]\n[a:children]\nwbe', /hosts:3 .*never declared/],
    ['[a]\n[a:vars]\nh', /hosts:3 .*not key=value/],
    ['[a:children]\nb\n[b:children]\na', /hosts:4 .*inside itself/],
    ['[a]\n[a:vars]\nansible_group_priority=high', /hosts:3 .*whole number/],
    ['[all:vars]\nansible_user=ops # ours', /hosts:2 .*line of its own/],
    [`h x=${'1'.repeat(1_000_000)}`, /hosts:1 .*limit of 1000000/],
    ['all:\n  hosts:\n    a:\n      x:\u00A01', /no-break space/],
    ['h[3:1]', /backwards/],
    ['h[01:100]', /different widths/],
    ['h[1-3]', /malformed/],
    ['h[1:999]x[1:999]', /limit of 100000/],
    ['h:99999', /not a port/],
    ['[a]\nh\u200B', /hosts:2 .*invisible/],
    ['all:\n  host:\n    a:', /hosts:2 .*Did you mean `hosts`/],
    ['all:\n  hosts:\n    - a', /hosts:2 .*without a dash/],
    ['all:\n  hosts:\n    a: 192.0.2.1', /hosts:3 .*ansible_host/],
    ['- hosts: all', /mapping of groups/],
    ['plugin: aws_ec2', /plugins are not supported/],
    ['#!/bin/sh\nexit 2', /status 2/],
    ['#!/bin/sh\r\necho {}', /Windows line ending/],
    ['#!/bin/sh\necho \'{"a": {"hosts": "h"}}\'', /a\.hosts.* list of names/],
    ['h', /all\.yml.*name: value/, { 'group_vars/all.yml': 'x=1' }],
  ]) {
    t.match(
      refusalOf(() => load(text, files)),
      expected,
    )
  }
  t.match(
    refusalOf(() => loadInventory(['cp1'])),
    /^unreadable-file .*-i cp1,/,
  )
})

t.test('a pattern from the command line must name what exists', async (t) => {
  const inventory = load('2001:db8::1\n[cp]\ncp[01:03]\n[empty]')
  t.strictSame(requireHosts(inventory, 'cp:empty:!cp02'), ['cp01', 'cp03'])
  t.strictSame(requireHosts(inventory, '!2001:db8::1'), ['cp01', 'cp02', 'cp03'])
  writeFileSync('nobody', '\n')
  for (const [pattern, expected] of [
    ['cp001', /^no-hosts .*Did you mean `cp01`/],
    ['all:!pc02', /named `pc02`.*`cp02`/],
    ['n[01:03]', /not a range/],
    ['empty', /No host matches/],
    ['x*', /No host matches/],
    ['', /No host matches/],
    ['@nobody', /No host matches/],
    ['all, !', /stands alone/],
    ['cp[0', /No host matches/],
  ]) {
    t.match(
      refusalOf(() => requireHosts(inventory, pattern)),
      expected,
    )
  }
  t.match(
    refusalOf(() => graphInventory(inventory, 'pc')),
    /Did you mean `cp`/,
  )
})

t.test('the implicit localhost', async (t) => {
  const inventory = load('h\n[all:vars]\nansible_connection=ssh\na=1', { 'host_vars/localhost': 'b: 2' })
  t.strictSame(inventory.varsOf('localhost'), { ansible_connection: 'local', a: 1, b: 2 })
  t.strictSame(inventory.groupsOf('localhost'), [])
  inventory.addToGroup('localhost', 'made')
  t.strictSame([inventory.select('made'), inventory.select('all')], [['localhost'], ['h']])
})

t.test('hosts and groups added during a run', async (t) => {
  const inventory = load('a\nb', { 'group_vars/new': 'x: new', 'group_vars/top': 'x: top\ny: top' })
  t.strictSame(inventory.varsOf('a'), { inventory_file: `${process.cwd()}/hosts`, inventory_dir: process.cwd() })
  t.strictSame(inventory.hostsOf('ungrouped'), ['a', 'b'])
  inventory.addHost('c:2222', ['new'], { z: 1 })
  t.strictSame(inventory.varsOf('c'), { x: 'new', ansible_port: 2222, z: 1 })
  inventory.addToGroup('a', 'new', ['top'])
  t.strictSame(inventory.hostNames, ['a', 'b', 'c'])
  t.strictSame([inventory.hostsOf('top'), inventory.hostsOf('ungrouped')], [['c', 'a'], ['b']])
  t.strictSame(inventory.groupsOf('a'), ['new', 'top'])
  for (const host of ['a', 'c']) t.match(inventory.varsOf(host), { x: 'new', y: 'top' })
})

t.test('no secret is listed', async (t) => {
  const files = {
    'group_vars/prod/vault': encrypt('pin: 42\nnested: {short: ab}', 'open sesame'),
    'host_vars/b': `inline: !vault ${JSON.stringify(encrypt('canary-1', 'not given'))}\ndb: {password: 1234}`,
  }
  const inventory = load('b ansible_password=canary-2 copy=canary-2 api_token="{{ other }}"\n[prod]\na', files)
  t.equal(maskText('canary-2 {{ other }}'), `${MASK} {{ other }}`)
  t.ok(inventory.varsOf('b').inline, "another group's vault needs no password")
  t.match(
    refusalOf(() => inventory.varsOf('a')),
    /^vault .*prod\/vault/,
  )
  addVaultPassword('open sesame')
  t.strictSame(listInventory(inventory)._meta.hostvars, {
    a: { pin: MASK, nested: MASK },
    b: { ansible_password: MASK, copy: MASK, api_token: MASK, inline: MASK, db: { password: MASK } },
  })
  t.strictSame(listInventory(load(encrypt('h k=canary-3', 'open sesame')))._meta.hostvars, { h: { k: MASK } })
  parseExtraVars(['ansible_become_pass=canary-4'])
  t.equal(maskText('canary-3 canary-4'), `${MASK} ${MASK}`)
})

t.test('bad extra variables', async (t) => {
  for (const text of ['vars.yml', 'a=two words', '[1]'])
    t.match(
      refusalOf(() => parseExtraVars([text])),
      /^usage/,
    )
})

t.test('ansible.cfg', async (t) => {
  const directory = enterDirectoryWith({
    'ansible.cfg':
      '[defaults]\ninventory = a,\n  ~/b ; two\nRemote_User: "ops"\nforks=9\nroles_path=r:$HOME/s\n[privilege_escalation]\nbecome=True',
    'other/ansible.cfg': '[defaults]\nprivate_key_file = key\nvault_password_file = ../pw',
    'home/.ansible.cfg': '[defaults]\nforks = 3',
  })
  const home = `${directory}/home`
  const withEnv = (env) => {
    process.env = { HOME: home, ...env }
    return loadAnsibleConfig()
  }
  t.intercept(process, 'env', { value: {}, writable: true })
  t.match(withEnv({}), {
    inventory: [`${directory}/a`, `${home}/b`],
    rolesPath: [`${directory}/r`, `${home}/s`],
    remoteUser: /^ops$/,
    forks: 9,
    become: true,
  })
  t.match(withEnv({ ANSIBLE_FORKS: '2', ANSIBLE_BECOME: 'no' }), { forks: 2, become: false })
  t.match(withEnv({ ANSIBLE_CONFIG: 'other' }), {
    privateKeyFile: `${directory}/other/key`,
    vaultPasswordFile: `${directory}/pw`,
    forks: undefined,
  })
  for (const [text, expected] of [
    ['forks = 1', /ansible.cfg:1 /],
    ['[defaults]\nforks = 5 # five', /ansible.cfg:2 .*whole number/],
    ['[defaults]\nforks = 1\nforks = 2', /set twice/],
    ['[defaults]\nhash_behaviour = merge', /combine/],
  ]) {
    writeFileSync('ansible.cfg', text)
    t.match(
      refusalOf(() => withEnv({})),
      expected,
    )
  }
  chmodSync('.', 0o777)
  t.match(withEnv({}), { forks: 3 })
  t.match(readConfig().warning, /anyone may write/)
})

t.test('properties', async (t) => {
  const holds = (name, arbitrary, check) =>
    t.doesNotThrow(() => fc.assert(fc.property(arbitrary, check), { seed: 5, numRuns: 300 }), name)
  const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 })
  const literal = fc.dictionary(fc.string(), fc.array(fc.oneof(fc.string(), fc.integer())))
  holds(
    'a literal is read back',
    literal,
    (value) => JSON.stringify(typeIniValue(JSON.stringify(value))) === JSON.stringify(value),
  )
  holds('any value has a type', textOf(...'01.e_-,:()[]{}"\'\\# '), (text) => typeIniValue(text) !== undefined)
  holds('a range has both ends', fc.tuple(fc.nat(500), fc.nat(30)), ([first, more]) => {
    const { names } = expandHostEntry(`n[${first}:${first + more}]`)
    return names.length === more + 1 && names[0] === `n${first}` && names.at(-1) === `n${first + more}`
  })
  const inventory = load('[a]\nh[1:4]\n[b]\nh[3:6]\n[c:children]\na')
  const term = fc.constantFrom('a', 'b', 'c', 'h1', 'h*', 'b[1:]', '~h[25]')
  holds('& and ! part a selection', fc.tuple(term, term), ([x, y]) => {
    const parts = [...inventory.select(`${x}:&${y}`), ...inventory.select(`!${y},${x}`)]
    return parts.sort().join() === inventory.select(x).sort().join()
  })
  holds('any pattern selects or is refused', textOf(...'ah1:,&!~*?[]-(\\ '), (pattern) =>
    /^nothing|^no-hosts/.test(refusalOf(() => inventory.select(pattern))),
  )
  holds(
    'any file loads or is refused',
    textOf(...'ab1[]:="#\n ', '[a]\n', '[a:vars]\n', '[b:children]\n', 'hosts: '),
    (text) => {
      writeFileSync('hosts', text)
      return /^nothing|^invalid-(inventory|yaml) hosts:\d/.test(
        refusalOf(() => listInventory(loadInventory(['hosts']))),
      )
    },
  )
})
