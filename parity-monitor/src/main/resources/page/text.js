// Builds elements and words. Strings only ever become text nodes, so data cannot become markup.

/** `element('p.note', 'text', child)`. Children that are null or false are left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

/** Gives a node an identity, so that it stays in place when its siblings come and go. */
export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

export function withAttributes(node, attributes) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  return node;
}

/** Makes a node hold these children, and touches only what differs, so that a selection and the focus stay. */
export function fill(node, ...children) {
  patchChildren(node, element('div', ...children));
}

function patchChildren(node, model) {
  const wanted = [...model.childNodes];
  const keys = new Set(wanted.map(keyOf));
  [...node.childNodes].filter((child) => !keys.has(keyOf(child))).forEach((child) => child.remove());
  wanted.forEach((child, i) => {
    const old = node.childNodes[i];
    if (old && keyOf(old) === keyOf(child)) patch(old, child);
    else node.insertBefore(child, old ?? null);
  });
  while (node.childNodes.length > wanted.length) node.lastChild.remove();
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key}`;

function patch(node, model) {
  if (node.isEqualNode(model)) return;
  if (node.nodeType === Node.TEXT_NODE) {
    patchText(node, model.data);
    return;
  }
  node.getAttributeNames().forEach((name) => model.hasAttribute(name) || node.removeAttribute(name));
  model.getAttributeNames().forEach((name) => node.setAttribute(name, model.getAttribute(name)));
  patchChildren(node, model);
}

/** Replaces only the middle that differs, such as an age in a sentence that also names a key. */
function patchText(node, text) {
  const old = node.data;
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === text[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  node.replaceData(head, old.length - head - tail, text.slice(head, text.length - tail));
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false);
}

export function grid(headings, rows) {
  // A narrow screen shows the heading beside each cell.
  const cell = (content, i) => {
    const node = element('td', content);
    node.dataset.heading = headings[i];
    return node;
  };
  return element(
    'table',
    element('thead', element('tr', headings.map((heading) => element('th', heading)))),
    element('tbody', rows.map((row) => element('tr', row.map(cell)))),
  );
}

/** Text that may wrap where the pattern splits it. */
const wrapping = (text, pattern) => text.split(pattern).map((part, i) => [i > 0 && element('wbr'), part]);

/** One of Thaw's sentences, in which commands stand between backticks. */
export function sentence(text) {
  return text
    .split(/`(thaw [\w -]+)`/)
    .map((part, i) => (i % 2 ? element('code.command', part) : wrapping(part, /(?<=\w\.)(?=[A-Za-z])/)));
}

/** A table's or a column's name. It wraps at a dot if it can, and otherwise at an underscore. */
export function identifier(name) {
  return element('span.identifier', name.split(/(?<=\.)/).map((part) => element('span', wrapping(part, /(?<=_)/))));
}

export const number = (value) => (value == null ? '–' : value.toLocaleString('en-US'));

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export function duration(seconds) {
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  const pair = (big, unit, small, part) => `${Math.floor(big)}${unit}${small ? Math.floor(small) + part : ''}`;
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return pair(whole / 60, 'm', whole % 60, 's');
  return pair(whole / 3600, 'h', Math.floor((whole % 3600) / 60), 'm');
}

export const nextStep = (text) => element('p.next', element('b', 'Next'), ' ', sentence(text));

export const none = (...text) => element('p.none', ...text);

export const time = (instant) => instant.replace('T', ' ').replace(/(\.\d+)?Z$/, '');

export const minuteName = (instant) => (instant ? time(instant).slice(0, -3) : 'No event time');
