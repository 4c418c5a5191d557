// Builds elements and words. Strings only ever become text nodes, so data cannot become markup.

/** `element('p.note', 'text', child)`. Children that are null or false are left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

/** Replaces what a node holds only if it differs, so that a selection outlives the next update. */
export function fill(node, ...children) {
  const fresh = element('div', ...children).childNodes;
  if (fresh.length !== node.childNodes.length) {
    node.replaceChildren(...fresh);
    return;
  }
  [...fresh].forEach((child, i) => child.isEqualNode(node.childNodes[i]) || node.childNodes[i].replaceWith(child));
}

function present(children) {
  return children.flat().filter((child) => child != null && child !== false);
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

/** One of Thaw's sentences, in which commands stand between backticks. */
export function sentence(text) {
  return text.split(/`(thaw [a-z -]+)`/).map((part, i) => (i % 2 ? element('code', part) : part));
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

export const time = (instant) => instant.replace('T', ' ').replace(/(\.\d+)?Z$/, '');

export const minuteName = (instant) => (instant ? time(instant).slice(0, -3) : 'No event time');
