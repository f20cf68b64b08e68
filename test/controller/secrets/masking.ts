import t from 'tap'
import { addVaultPassword, VaultValue } from '#controller/files/vault.ts'
import { rememberNamedSecrets } from '#controller/files/written-secrets.ts'
import { loadInventory } from '#controller/inventory/index.ts'
import { hostScope } from '#controller/run/executor/variables.ts'
import { mask, MASK, maskText, rememberReportedSecrets, rememberSecret } from '#controller/secrets/index.ts'
import { encrypt } from '../files/scratch.ts'

const KEY = ['-----BEGIN RSA PRIVATE KEY-----', 'MIIEsecret', '-----END RSA PRIVATE KEY-----']

t.test('texts', async (t) => {
  rememberNamedSecrets({
    db_password: `it's "x" & y`,
    a_token: 'first line of it\nsecond line of it',
    short_pass: 'abc',
  })
  rememberNamedSecrets({ update_password: 'false', lazy_secret: '{{ other }}', password_file: '/etc/pw' })
  rememberSecret(['overlapping', 'ping halves'])
  const masked = [
    ['http://bob:p%40ss@proxy:3128/', 'http://*@proxy:3128/'],
    ['http://bob:p@ss@proxy', 'http://*@proxy'],
    ['http://bob:a/b@proxy', 'http://*@proxy'],
    ['HTTPS_PROXY=bob:pw@proxy', 'HTTPS_PROXY=*@proxy'],
    ['via bob:pw@10.0.0.1:3128', 'via *@10.0.0.1:3128'],
    [KEY.join('\n'), `${KEY[0]}*${KEY[2]}`],
    [`${KEY[0]}\ncut off`, `${KEY[0]}*`],
    [Buffer.from(KEY.join('\n')).toString('base64'), '*'],
    ['client-key-data: TUlJRQ==', 'client-key-data: *'],
    ['--token abcdef.0123456789abcdef', '--token abcdef.*'],
    ['Bearer eyJhbGciOiJSUzI1.eyJzdWIiOiIx.c2lnbmF0dXJl', 'Bearer eyJhbGciOiJSUzI1.*'],
    [`is it's "x" & y.`, 'is *.'],
    [`{"v":"it's \\"x\\" & y"}`, '{"v":"*"}'],
    [`echo 'it'"'"'s "x" & y'`, "echo '*'"],
    ["?p=it's%20%22x%22%20%26%20y", '?p=*'],
    ['+second line of it', '+*'],
    ['<overlapping halves>', '<*>'],
  ]
  for (const [text, shown] of masked) t.equal(maskText(text), shown.replace('*', '********'), text)
  const plain = [
    'abc false {{ other }} /etc/pw',
    'root@cp1',
    'http://registry:5000/pause@sha256:0a1b',
    'kube-proxy.service',
  ]
  for (const text of plain) t.equal(maskText(text), text)
})

t.test('structures', async (t) => {
  t.same(
    mask({ a: [{ admin_password: 123456, token: 'x', secret: '', use_token: true }], stdout_lines: ['ok', ...KEY] }),
    {
      a: [{ admin_password: '********', token: '********', secret: '', use_token: true }],
      stdout_lines: ['ok', `${KEY[0]}********${KEY[2]}`],
    },
  )
  const harmless = { list: [1, 'two', null], nested: {} }
  t.equal(mask(harmless), harmless, 'the value itself says that it holds no secret')
})

t.test('a number is a secret in a result, and not in a count', async (t) => {
  rememberNamedSecrets({ doorPass: 4711, bypass: 4712 })
  t.same(mask({ milliseconds: 4711, result: { msg: [4711, 4712] } }), {
    milliseconds: 4711,
    result: { msg: [MASK, 4712] },
  })
})

t.test('the search passes over a value that throws, and over the package passwd', async (t) => {
  const result = {
    get stdout() {
      throw new Error('unknown')
    },
    packages: { passwd: [{ arch: 'amd64' }] },
    json: { token: 'reported' },
  }
  rememberReportedSecrets(result)
  t.equal(maskText('amd64 reported'), `amd64 ${MASK}`)
  t.doesNotThrow(() => rememberNamedSecrets({ out: result, a_token: result }))
})

t.test('of many vault values, the later ones wait for a host that has them', async (t) => {
  addVaultPassword('open sesame')
  const damaged = Array.from({ length: 50 }, (_, index) => new VaultValue(String(index), { file: 'vars' }))
  const late = new VaultValue(encrypt('the last one', 'open sesame'), { file: 'vars' })
  t.equal(maskText('the last one'), 'the last one')
  hostScope({ inventory: loadInventory([]), settings: { extraVars: { damaged, late }, tags: [] } }, 'localhost')
  t.equal(maskText('the last one'), MASK)
})
