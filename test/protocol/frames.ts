import fc from 'fast-check'
import t from 'tap'
import { isDict } from '#lib/data.ts'
import { encodeFrame, frameDecoder } from '#protocol/frames.ts'

const SEEDED = { seed: 1, numRuns: 500 }
const cuts = fc.array(fc.nat(40))

function decode(bytes, sizes, limit) {
  const take = frameDecoder(limit)
  let at = 0
  return [...sizes, bytes.length].flatMap((size) => take(bytes.subarray(at, (at += size))))
}

t.test('frames survive any cutting of the stream', async (t) => {
  const frames = fc.array(fc.record({ text: fc.string({ unit: 'binary' }), value: fc.jsonValue() }))
  const survives = (sent, sizes) =>
    JSON.stringify(decode(Buffer.from(sent.map(encodeFrame).join('')), sizes)) === JSON.stringify(sent)
  t.doesNotThrow(() => fc.assert(fc.property(frames, cuts, survives), SEEDED))
})

t.test('any bytes give mappings or a protocol error', async (t) => {
  const pieces = fc.constantFrom('{}', '{"a":', '}', '\n', '[1]', 'null', '"', '\r', '{"__proto__":{"x":1}}')
  const bytes = fc.array(fc.oneof(pieces, fc.uint8Array())).map((all) => Buffer.concat(all.map((p) => Buffer.from(p))))
  const isContained = (noise, sizes) => {
    try {
      return decode(noise, sizes, 32).every(isDict)
    } catch (error) {
      return error.code === 'protocol'
    }
  }
  t.doesNotThrow(() => fc.assert(fc.property(bytes, cuts, isContained), SEEDED))
})

t.test('the limit is on one frame, and strikes before its end', async (t) => {
  t.equal(decode(Buffer.from('{"a":12}\n'.repeat(9)), [], 8).length, 9)
  t.throws(() => decode(Buffer.from('{"a":1234'), [3, 3], 8), { code: 'protocol' })
})
