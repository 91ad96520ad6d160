// The Studio. Each module wires up its own part of the page; this one starts them and connects them to the server.
import "./assets.js";
import "./comments-panel.js";
import "./home.js";
import "./keys.js";
import "./problems.js";
import "./status.js";
import "./variables-panel.js";
import { loadComments } from "./comments.js";
import { connect } from "./connection.js";
import { loadProject } from "./exports.js";
import { loadNotice } from "./history.js";
import { reload } from "./screen.js";

connect({ film: reload, comments: loadComments, project: loadProject, notice: loadNotice });
