"""The same models rendered by Greenroom and by three.js, compared pixel by pixel."""
