// The Studio. Each module wires up its own part of the page; this one starts them and connects them to the server.
import "./assets/assets.js";
import "./blur.js";
import "./comments/comments-panel.js";
import "./home/home.js";
import "./keys.js";
import "./problems.js";
import "./sizes.js";
import "./status.js";
import "./editing/variables-panel.js";
import { loadComments } from "./comments/comments.js";
import { connect } from "./connection.js";
import { loadProject } from "./exports/exports.js";
import { loadNotice } from "./editing/history.js";
import { reload } from "./screen.js";

connect({ film: reload, comments: loadComments, project: loadProject, notice: loadNotice });
