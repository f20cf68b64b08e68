import t from 'tap'
import { mask, maskText, rememberNamedSecrets } from '../../controller/secrets.ts'

const KEY = ['-----BEGIN RSA PRIVATE KEY-----', 'MIIEsecret', '-----END RSA PRIVATE KEY-----']

t.test('texts', async (t) => {
  rememberNamedSecrets({
    db_password: `it's "x" & y`,
    a_token: 'first line of it\nsecond line of it',
    short_pass: 'abc',
  })
  rememberNamedSecrets({ update_password: 'false', lazy_secret: '{{ other }}', password_file: '/etc/pw' })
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
