import t from 'tap'
import { cidrContains, joinHostPort, parseAddress, parseCidr, splitHostPort } from '#agent/formats/address.ts'
import { bypassesProxy, completeNoProxy, proxySetting } from '#agent/formats/no-proxy.ts'

for (const [text, canonical] of [
  ['10.0.0.1', '10.0.0.1'],
  ['FD00:0:0:0:0:0:0:01', 'fd00::1'],
  ['1:0:0:2:0:0:0:3', '1:0:0:2::3'],
  ['::', '::'],
  ['::ffff:10.0.0.1', '10.0.0.1'],
  ['::10.0.0.1', '::a00:1'],
  ['0x7f.0.0.1', undefined],
  ...['10.0.0.300', '010.0.0.1', '10.1', '[::1]', 'fe80::1%eth0', 'cp1', ''].map((text) => [text, undefined]),
]) {
  t.equal(parseAddress(text)?.text, canonical, `address ${text}`)
}

for (const [range, inner, holds] of [
  ['10.96.0.0/12', '10.111.255.255', true],
  ['10.96.0.0/12', '10.112.0.0', false],
  ['10.0.0.5/8', '10.244.0.0/16', true],
  ['10.244.0.0/24', '10.244.0.0/16', false],
  ['fd00::/64', 'fd00::ffff:1', true],
  ['::/0', '10.0.0.1', false],
]) {
  t.equal(cidrContains(parseCidr(range), parseCidr(inner) ?? parseAddress(inner)), holds, `${inner} in ${range}`)
}
t.equal(parseCidr('10.0.0.0/33'), undefined)

for (const text of ['a', 'a:1', '[::1]', '[::1]:1']) {
  const { host, port } = splitHostPort(text)
  t.equal(joinHostPort(host, port), text)
}
t.same(splitHostPort('fd00::1'), { host: 'fd00::1' })

for (const [noProxy, host, direct] of [
  ['', 'localhost', true],
  ['', '127.0.0.9', true],
  ['a, *', 'b', true],
  ['10.0.0.0/8', '10.1.2.3', true],
  ['10.0.0.0/8', 'hook.ns.svc', false],
  ['10.*', '10.1.2.3', false],
  ['.3', '10.1.2.3', false],
  ['10.1.2.3:443', '10.1.2.3', true],
  ['10.1.2.3:80', '10.1.2.3', false],
  ['FD00:0::1', 'fd00::1', true],
  ['[fd00::1]:443', 'fd00::1', true],
  ['[fd00::1]', 'fd00::1', false],
  [' A.com ', 'a.com', true],
  ['a.com', 'x.a.com', true],
  ['a.com', 'xa.com', false],
  ['.a.com', 'a.com', false],
  ['*.a.com', 'x.a.com', true],
  ['.svc.cluster.local', 'hook.ns.svc', false],
  ['a b', 'a', false],
]) {
  t.equal(bypassesProxy(noProxy, host, 443), direct, `${host} with no_proxy=${noProxy}`)
}

const WANTED = ['10.96.0.0/12', '10.96.0.1', '192.168.0.1', '.svc']
for (const [before, after] of [
  ['', '10.96.0.0/12,192.168.0.1,.svc'],
  ['10.0.0.0/8, ns.svc,192.168.0.1:6443,', '10.0.0.0/8, ns.svc,192.168.0.1:6443,192.168.0.1,.svc'],
  ['svc, 0.0.0.0/0', 'svc, 0.0.0.0/0'],
  ['*', '*'],
]) {
  t.equal(completeNoProxy(before, WANTED), after)
}
t.equal(proxySetting({ NO_PROXY: 'a', no_proxy: 'b' }, 'no_proxy'), 'a')
t.equal(proxySetting({ NO_PROXY: '', no_proxy: 'b', No_Proxy: 'c' }, 'no_proxy'), 'b')
