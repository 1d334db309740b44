import { render } from 'preact';
import 'uplot/dist/uPlot.min.css';
import { takeToken } from './address.ts';
import { App } from './app.tsx';
import './styles/base.css';
import './styles/layout.css';
import './styles/parts.css';
import './styles/tables.css';
import './styles/pictures.css';
import './styles/forms.css';
import './styles/changes.css';

void takeToken().then(() => render(<App />, document.body));
