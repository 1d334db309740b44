import { expect, test } from 'vitest';
import { createGuard, isCidr, isPrivate } from '../../../libs/http/index.ts';

const words = (text) => text.trim().split(/\s+/);

test.each(
  words(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.0.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.1
    192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 [::1] fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1 2001:db8::1 2001::1 4000::1
    ::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 ::8.8.8.8 ::ffff:0:a00:1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
    localhost 010.0.0.1 134744072 8.8.8`),
)('%s is not public', (address) => expect(isPrivate(address)).toBe(true));

test.each(words('8.8.8.8 172.15.255.255 172.32.0.0 100.128.0.0 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808'))(
  '%s is public',
  (address) => expect(isPrivate(address)).toBe(false),
);

test('a CIDR is a range or a bare address', () => {
  expect(words('10.0.0.0/8 0.0.0.0/0 127.0.0.1 ::1 fd00::/8 ::ffff:10.0.0.0/104').filter((x) => !isCidr(x))).toEqual(
    [],
  );
  expect(['', ...words('10/8 10.0.0.0/33 ::/129 10.0.0.0/ 10.0.0.0/8/8 host 10.0.0.0/-1')].filter(isCidr)).toEqual([]);
});

test('a guard opens its ranges and nothing else', () => {
  const allows = createGuard(['10.1.0.0/16', '127.0.0.1', 'fd00::/8', '::ffff:192.168.0.0/120', 'nonsense']);
  const open = words('8.8.8.8 10.1.2.3 ::ffff:10.1.2.3 127.0.0.1 fd00::2 192.168.0.7');
  const shut = words('10.2.0.1 127.0.0.2 ::1 fc00::1 192.168.1.7 nonsense');
  expect([...open, ...shut, ...open, ...shut].filter(allows)).toEqual([...open, ...open]);
});
