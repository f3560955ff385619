# Reads the JSON of `drillkit nav export` into an AStar3D, for Godot 4.
#
#     var waypoints = preload("res://waypoints.gd").new()
#     if waypoints.open("res://level.json") == OK:
#         var path = waypoints.route(from, to)
extends RefCounted

var astar = AStar3D.new()  # a point's id is its waypoint's index
var names = {}  # ids by name, if the waypoints were placed by hand
var ratings = {}  # "hiding", "hiding_crouched", "firing" and "firing_crouched", each by id

var _leaps = {}


# Return OK, ERR_FILE_CANT_OPEN, or ERR_FILE_UNRECOGNIZED for another or a newer kind of file.
func open(path):
	var file = FileAccess.open(path, FileAccess.READ)
	if file == null:
		return ERR_FILE_CANT_OPEN
	var data = JSON.parse_string(file.get_as_text())
	if not data is Dictionary or data.get("drillkit") != "waypoints" or data.get("format") != 1:
		return ERR_FILE_UNRECOGNIZED
	astar.clear()
	names = {}
	ratings = data.ratings
	_leaps = {}
	for id in data.positions.size():
		var p = data.positions[id]
		astar.add_point(id, Vector3(p[0], p[2], -p[1]) if data.up == "z" else Vector3(p[0], p[1], p[2]))
	for id in data.names.size():
		names[data.names[id]] = id
	for k in data.edges.size():
		var edge = [int(data.edges[k][0]), int(data.edges[k][1])]
		astar.connect_points(edge[0], edge[1], false)
		if data.kinds[k] != "walk":
			_leaps["%d %d" % edge] = data.kinds[k]
	return OK


# Return the waypoints from the one nearest `from` to the one nearest `to`, or none.
func route(from, to):
	return astar.get_point_path(astar.get_closest_point(from), astar.get_closest_point(to))


# Return "walk", "drop" or "jump" for the edge between two ids.
func kind(from_id, to_id):
	return _leaps.get("%d %d" % [from_id, to_id], "walk")
